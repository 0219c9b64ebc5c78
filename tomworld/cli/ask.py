from collections.abc import Iterator
from typing import Annotated

from typer import Option

from tomworld.cli.flags import AsJson, MaxOrder, Out, Stories
from tomworld.cli.output import deliver, printable, stdout, table
from tomworld.domains.belief.records import asked_again, rephrased
from tomworld.errors import TomworldError, one_of
from tomworld.files import is_same_file, naming
from tomworld.puzzles.record import Record
from tomworld.puzzles.storage import read_stories


def run(
    file: Stories,
    max_order: MaxOrder = 2,
    facts: Annotated[
        str | None, Option(help="Which kinds of question, or all. Default: all but knows.")
    ] = None,
    phrasing: Annotated[
        str | None, Option(metavar="NAME", help="Tell the stories in plain or varied words.")
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Give the questions and gold answers for your own stories."""
    phrasing = phrasing and one_of("--phrasing", phrasing, ("plain", "varied"))
    is_read_by_eye = stdout.is_terminal and not out and not as_json

    def answered() -> Iterator[Record]:
        for number, record in enumerate(
            read_stories(file, max_order=max_order if facts is None else 0), 1
        ):
            with naming(f"{file}, story {number}"):
                old, record = record, asked_again(record, max_order, facts)
                record = rephrased(record, phrasing) if phrasing else record
                if is_same_file(out, file) and _loses_questions(old, record):
                    raise TomworldError(
                        "--out: it would lose some of its questions. Name another file"
                    )
            if is_read_by_eye:
                _print(record)
            yield record

    deliver(answered(), out, as_json, echo=not is_read_by_eye)


def _loses_questions(old: Record, new: Record) -> bool:
    """Those that `ask` itself wrote can be asked for again."""
    kept = {(question.question, question.options) for question in new.questions}
    is_chosen = old.source.get("command") != "ask"
    return is_chosen and any((q.question, q.options) not in kept for q in old.questions)


def _print(record: Record) -> None:
    notes = {"false_belief": "false belief", "contested": "contested"}
    rows = [
        (q.question, q.answer, ", ".join(word for flag, word in notes.items() if getattr(q, flag)))
        for q in record.questions
    ]
    stdout.print(printable(record.text), "", table(["Question", "Answer", ""], rows), "", sep="\n")
