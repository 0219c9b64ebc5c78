"""What a set of stories holds, and how far shortcuts get on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from tomworld.puzzles.guesses import guesses
from tomworld.puzzles.question import YES_NO, Question
from tomworld.puzzles.record import Record

FLAGS = ("false_belief", "interesting", "contested", "shortcut_free")


class Stats:
    """Counts as records are added, in constant memory."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._tables: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        totals = self._tables["totals",]
        totals.update(stories=1, actions=record.story.length if record.story else 0)
        for question in record.questions:
            totals["questions"] += 1
            self._tables["by_fact",][question.fact] += 1
            self._tables["by_order",][str(question.order)] += 1
            if question.is_belief:
                totals.update(["belief_questions", *(f for f in FLAGS if getattr(question, f))])
            if question.effective_order is not None:
                depths = self._tables["effective_orders", str(question.order)]
                depths[str(question.effective_order)] += 1
            if question.options and not question.is_control:
                self._add_choice(record, question)

    def update(self, other: "Stats") -> None:
        for name, counts in other._tables.items():
            self._tables[name].update(counts)

    def _add_choice(self, record: Record, question: Question) -> None:
        answers = self._tables["answers",]
        if question.options == YES_NO:
            answers[question.answer] += 1
        elif question.answer in question.options:
            answers[f"option {question.options.index(question.answer) + 1}"] += 1
        is_certified = question.is_certified and question.order > 1
        for name, guess in guesses(record.puzzle, record.text, question).items():
            for table in ("baselines", "certified_baselines")[: 1 + is_certified]:
                self._tables[table, name].update(
                    {"questions": 1, "right": guess == question.answer, "chance": question.chance}
                )

    def to_dict(self) -> dict[str, Any]:
        totals = ("stories", "actions", "questions", "belief_questions", *FLAGS)
        return {
            **{name: self._tables["totals",][name] for name in totals},
            **{name: _sorted(self._tables[name,]) for name in ("by_fact", "by_order", "answers")},
            "effective_orders": {k: _sorted(row) for k, row in self._rows("effective_orders")},
            **{
                table: {name: _scored(row) for name, row in self._rows(table)}
                for table in ("baselines", "certified_baselines")
            },
        }

    def _rows(self, table: str) -> list[tuple[str, Counter[str]]]:
        return [(key[1], self._tables[key]) for key in sorted(self._tables) if key[0] == table]


def _scored(row: Counter[str]) -> dict[str, float]:
    asked = row["questions"]
    shares = {"accuracy": row["right"] / asked, "chance": row["chance"] / asked}
    return {"questions": asked} | {name: round(share, 4) for name, share in shares.items()}


def _sorted(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items()))
