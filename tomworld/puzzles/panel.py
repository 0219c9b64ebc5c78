"""The questions on which a search scores a puzzle."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from tomworld.puzzles.question import Question

T = TypeVar("T")

FULL_PANEL = 6
"""Fewer questions than this cannot confirm that a puzzle is hard."""


class Probe(NamedTuple):
    """A question in one wording, with its options in one order."""

    question: Question
    wording: int
    options: tuple[str, ...]

    @property
    def text(self) -> str:
        return self.question.wordings[self.wording]


class Panel(NamedTuple):
    probes: list[Probe]
    control: Probe | None

    @classmethod
    def of(cls, questions: Sequence[Question], control: Question | None, turns: int) -> "Panel":
        """Each question in each of its wordings, with its options in `turns` orders."""
        wordings = max((len(question.wordings) for question in questions), default=0)
        probes = [
            Probe(question, wording, tuple(rotated(question.options, turn)))
            for turn in range(turns)
            for wording in range(wordings)
            for question in questions
            if wording < len(question.wordings)
        ]
        return cls(probes, Probe(control, 0, control.options) if control else None)

    @property
    def is_full(self) -> bool:
        return len(self.probes) >= FULL_PANEL and self.control is not None


def rotated(items: Sequence[T], turn: int) -> list[T]:
    start = turn % len(items) if items else 0
    return [*items[start:], *items[:start]]
