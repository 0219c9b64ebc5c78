"""All that the page shows, as JSON values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tomworld.evaluate.metrics import Figures, in_order, summary_of, transfer
from tomworld.evaluate.outcomes import (
    BREAKDOWNS,
    Outcome,
    belief_of,
    outcomes_of,
    question_groups,
)
from tomworld.evaluate.runs import Run, is_run, read_run
from tomworld.evaluate.stories import name_of, records_in
from tomworld.files import PathLike, naming
from tomworld.puzzles.question import Question
from tomworld.puzzles.record import Record
from tomworld.report.searches import SEARCH, progress_curves, stored_runs
from tomworld.report.timeline import passages, timeline

Source = Run | PathLike
_REPLY_LENGTH = 1200


def contents_of(sources: Sequence[Source], most: int) -> dict[str, Any]:
    contents = _Contents(most)
    for source in sources:
        if isinstance(source, Run):
            contents.add_run(source)
        elif is_run(source):
            contents.add_run(read_run(source))
        else:
            contents.add_set(name_of(source), records_in(source))
    scored = [run for run in contents.runs if run["solver"] != SEARCH]
    return {
        "titles": BREAKDOWNS,
        "runs": contents.runs,
        "transfer": {
            "runs": [run["index"] for run in scored],
            "rows": list(transfer(scored).items()),
        },
        "searches": progress_curves(contents.searched),
        "sets": contents.sets,
        "stories": [story.shown for story in contents.stories.values()],
        "left_out": len(contents.left_out - {id for id, _ in contents.stories}),
    }


class _Contents:
    def __init__(self, most: int) -> None:
        self.most = most
        self.runs: list[Figures] = []
        self.sets: list[dict[str, Any]] = []
        self.searched: list[Record] = []
        self.stories: dict[tuple[str, str], _Story] = {}
        self.left_out: set[str] = set()

    def add_run(self, run: Run) -> None:
        for _ in self._browsed(run.data, run.records):
            pass
        self._score(run)

    def add_set(self, name: str, records: Iterable[Record]) -> None:
        """A set is read once, and only its browsed and its searched stories are kept."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        stories, before = 0, len(self.searched)
        for record in self._browsed(name, records):
            stories += 1
            for question in record.questions:
                for breakdown, groups in question_groups(record, question, 0).items():
                    counts[breakdown].update(groups)
        self.sets.append(
            {
                "name": name,
                "stories": stories,
                "questions": counts["belief"].total(),
                "counts": {
                    breakdown: [(group, tally[group]) for group in in_order(tally)]
                    for breakdown, tally in counts.items()
                    if breakdown in BREAKDOWNS and breakdown != "wording"
                },
            }
        )
        with naming(name):
            for run in stored_runs(name, self.searched[before:]):
                self._score(run)

    def _browsed(self, name: str, records: Iterable[Record]) -> Iterator[Record]:
        for number, record in enumerate(records):
            if record.search:
                self.searched.append(record)
            if (key := (record.id, record.text)) not in self.stories and number < self.most:
                self.stories[key] = _Story(record)
            if story := self.stories.get(key):
                story.add(name, record)
            else:
                self.left_out.add(record.id)
            yield record

    def _score(self, run: Run) -> None:
        outcomes, index = list(outcomes_of(run)), len(self.runs)
        summary: Figures = summary_of(run, outcomes) | {"index": index}
        # A list keeps its order in a browser, where an object's numeric keys do not.
        summary["breakdowns"] = {
            k: list(v.items()) for k, v in summary["breakdowns"].items() if k in BREAKDOWNS
        }
        del summary["extra_body"]  # A page gets passed around, and this may be private.
        self.runs.append(summary)
        for outcome in outcomes:
            if story := self.stories.get((outcome.record.id, outcome.record.text)):
                story.row(outcome.record, outcome.question)["results"].append(
                    _result(index, outcome)
                )


class _Story:
    """One story, with the questions that any source asks of it."""

    def __init__(self, record: Record) -> None:
        self._rows: dict[object, dict[str, Any]] = {}
        self.shown: dict[str, Any] = {
            "id": record.id,
            "text": record.text,
            "sets": [],
            "kinds": sorted(record.story.kinds) if record.story else [],
            "timeline": timeline(record.story) if record.story and record.story.length else None,
            "imported": record.source.get("command") == "import",
            "prose": [],
            "questions": [],
        }

    def add(self, name: str, record: Record) -> None:
        if name not in self.shown["sets"]:
            self.shown["sets"].append(name)
        self.shown["prose"] = self.shown["prose"] or passages(record)
        for question in record.questions:
            self.row(record, question)

    def row(self, record: Record, question: Question) -> dict[str, Any]:
        key = question.question, question.answer, question.options
        if key not in self._rows:
            self._rows[key] = {
                "wordings": question.wordings,
                "answer": question.answer,
                "chain": question.chain,
                "fact": question.fact,
                "belief": belief_of(record, question),
                "contested": question.contested,
                "results": [],
            }
            self.shown["questions"].append(self._rows[key])
        return self._rows[key]


def _result(run: int, outcome: Outcome) -> dict[str, Any]:
    result = outcome.result
    shown: dict[str, Any] = {
        "run": run,
        "wording": result.wording,
        "verdict": result.verdict or "skipped",
        "choice": result.choice or result.skipped,
    }
    if outcome.mistake:
        shown |= outcome.mistake._asdict()
    if (reply := "\n\n".join(graded.text for graded in result.replies)) != result.choice:
        shown["reply"] = reply if len(reply) <= _REPLY_LENGTH else f"…{reply[-_REPLY_LENGTH:]}"
    return shown
