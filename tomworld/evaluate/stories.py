"""Which stories and questions a run takes."""

import os
from collections.abc import Iterable
from dataclasses import replace
from heapq import nsmallest
from pathlib import Path
from typing import TypeVar

from tomworld.errors import TomworldError
from tomworld.evaluate.runs import is_run
from tomworld.files import PathLike
from tomworld.models.settings import check_at_least
from tomworld.puzzles.record import Record
from tomworld.puzzles.storage import MANIFEST, SPLITS, read_stories
from tomworld.seeds import digest

Data = PathLike | Iterable[Record]
T = TypeVar("T")


def records_in(data: Data) -> Iterable[Record]:
    if not isinstance(data, str | os.PathLike):
        return data
    folder = Path(data)
    holds_runs = folder.is_dir() and any(map(is_run, folder.iterdir()))
    if holds_runs and not (folder / MANIFEST).exists() and folder.name not in SPLITS:
        raise TomworldError(f"{folder}: holds runs. Name each one, as {folder / '*'} does")
    return read_stories(data)


def name_of(data: Data) -> str:
    return Path(data).resolve().name if isinstance(data, str | os.PathLike) else "records"


def select(
    records: Iterable[Record],
    stories: int | None,
    questions: int | None,
    max_order: int | None,
    seed: int,
) -> list[Record]:
    """A random part, in the order given. A larger part holds every smaller one."""
    check_at_least("stories", stories, 1)
    check_at_least("questions", questions, 1)
    check_at_least("max_order", max_order, 0)

    def thinned(number: int, record: Record) -> Record:
        asked = [q for q in record.questions if max_order is None or q.order <= max_order]
        return replace(record, questions=_some(asked, questions, seed, "questions", number))

    candidates = (thinned(number, record) for number, record in enumerate(records))
    chosen = _some((record for record in candidates if record.questions), stories, seed, "stories")
    if not chosen:
        raise TomworldError("There are no questions to ask")
    return chosen


def _some(things: Iterable[T], count: int | None, *seed: object) -> list[T]:
    if count is None:
        return list(things)
    drawn = nsmallest(count, enumerate(things), key=lambda pair: digest(*seed, pair[0]))
    return [thing for _, thing in sorted(drawn, key=lambda pair: pair[0])]
