"""What a set of stories holds, and how far shortcuts get on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from tomworld.puzzles.guesses import guesses
from tomworld.puzzles.question import YES_NO, Question
from tomworld.puzzles.record import Record


class Stats:
    """Counts as records are added, in constant memory."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._totals: Counter[str] = Counter()
        self._tables: dict[str, Counter[str]] = defaultdict(Counter)
        self._depths: dict[str, Counter[str]] = defaultdict(Counter)
        self._baselines, self._certified = _Baselines(), _Baselines()
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        self._totals["stories"] += 1
        self._totals["actions"] += record.story.length if record.story else 0
        for question in record.questions:
            self._totals["questions"] += 1
            self._tables["by_fact"][question.fact] += 1
            self._tables["by_order"][str(question.order)] += 1
            if question.is_belief:
                self._add_belief(question)
            if question.options and not question.is_control:
                self._add_choice(record, question)

    def _add_belief(self, question: Question) -> None:
        self._totals["belief_questions"] += 1
        for flag in ("false_belief", "interesting", "contested", "shortcut_free"):
            self._totals[flag] += bool(getattr(question, flag))
        if question.effective_order is not None:
            self._depths[str(question.order)][str(question.effective_order)] += 1

    def _add_choice(self, record: Record, question: Question) -> None:
        if question.options == YES_NO:
            self._tables["answers"][question.answer] += 1
        elif question.answer in question.options:
            self._tables["answers"][f"option {question.options.index(question.answer) + 1}"] += 1
        guessed = guesses(record.puzzle, record.text, question)
        self._baselines.add(question, guessed)
        if question.is_certified and question.order > 1:
            self._certified.add(question, guessed)

    def to_dict(self) -> dict[str, Any]:
        totals = ("stories", "actions", "questions", "belief_questions", "false_belief")
        flags = ("interesting", "contested", "shortcut_free")
        return {
            **{name: self._totals[name] for name in (*totals, *flags)},
            **{name: _sorted(self._tables[name]) for name in ("by_fact", "by_order", "answers")},
            "effective_orders": {
                order: _sorted(row) for order, row in sorted(self._depths.items())
            },
            "baselines": self._baselines.to_dict(),
            "certified_baselines": self._certified.to_dict(),
        }


class _Baselines:
    def __init__(self) -> None:
        self._asked: Counter[str] = Counter()
        self._right: Counter[str] = Counter()
        self._chance: dict[str, float] = defaultdict(float)

    def add(self, question: Question, guessed: dict[str, str | None]) -> None:
        for name, guess in guessed.items():
            self._asked[name] += 1
            self._right[name] += guess == question.answer
            self._chance[name] += 1 / len(question.options)

    def to_dict(self) -> dict[str, dict[str, float]]:
        return {
            name: {
                "questions": asked,
                "accuracy": round(self._right[name] / asked, 4),
                "chance": round(self._chance[name] / asked, 4),
            }
            for name, asked in sorted(self._asked.items())
        }


def _sorted(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items()))
