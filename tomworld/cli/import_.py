from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tomworld.cli.flags import AsJson, Out
from tomworld.cli.output import count, deliver, note
from tomworld.importers import import_records
from tomworld.importers.formats import FORMATS
from tomworld.puzzles.record import Record


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="A public set, as published.")],
    format: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(FORMATS)}.")],
    relabel: Annotated[
        bool, Option("--relabel", help="Write the engine's answer where it disputes a label.")
    ] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Read a public set into records, with its own text and labels."""
    records = import_records(file, format, relabel=relabel)
    causes: Counter[str] = Counter()
    totals = Counter(disputed=0, relabelled=0, removed=0)

    def counted() -> Iterator[Record]:
        for record in records:
            about = record.extra["import"]
            if about["not_replayed"]:
                causes[about["not_replayed"].partition(":")[0]] += 1
            disputed = sum(row["verdict"] == "disagree" for row in about["rows"])
            removed = len(about["removed"])
            totals.update(
                disputed=disputed + removed, relabelled=disputed * relabel, removed=removed
            )
            yield record

    def summary() -> dict[str, Any]:
        return {"not_replayed": causes.total(), **totals}

    deliver(counted(), out, as_json, summary)
    if not as_json:
        _explain(causes, totals, relabel)


def _explain(causes: Counter[str], totals: Counter[str], relabel: bool) -> None:
    for cause, stories in causes.most_common():
        note(f"Kept {count(stories, 'story', 'stories')} without actions, as {cause}.")
    if relabel:
        note(f"Corrected {count(totals['relabelled'], 'label')}.")
    elif totals["disputed"]:
        disputed = count(totals["disputed"], "label")
        note(f"The engine disputes {disputed}: see tomworld audit, or add --relabel.")
    if totals["removed"]:
        removed = count(totals["removed"], "question")
        note(f'Left out {removed} with no definite answer, listed under "import" in each record.')
