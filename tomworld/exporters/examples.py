"""From stories to single questions, each with its prompt."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tomworld.puzzles.question import Question
from tomworld.puzzles.record import Record
from tomworld.seeds import random_for

QUESTIONS: dict[str, Callable[[Question], bool]] = {
    "all": lambda question: True,
    "beliefs": lambda question: bool(question.chain),
    "interesting": lambda question: bool(question.chain) and question.interesting,
}
WORDINGS = ("first", "mixed", "all")


class Example(NamedTuple):
    id: str
    record: Record
    question: Question
    wording: int
    prompt: str


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which questions are exported and how they are put. It counts those that a format drops."""

    narrated: bool
    rules: bool
    trace: str | None
    questions: str
    wording: str
    left_out: Counter[str] = field(default_factory=Counter)

    def examples(self, records: Iterable[Record]) -> Iterator[Example]:
        for record in records:
            for number, question in enumerate(record.questions):
                if QUESTIONS[self.questions](question):
                    for wording in self._wordings(record, number):
                        prompt = self.prompt(record, question, wording)
                        name = f"{record.id}-{number}-{wording}"
                        yield Example(name, record, question, wording, prompt)

    def for_training(self, records: Iterable[Record]) -> Iterator[Example]:
        for example in self.examples(records):
            if example.question.contested:
                self.left_out["are contested"] += 1
            else:
                yield example

    def prompt(self, record: Record, question: Question, wording: int) -> str:
        return record.prompt(question, wording=wording, rules=self.rules, narrated=self.narrated)

    def _wordings(self, record: Record, number: int) -> Iterable[int]:
        count = len(record.questions[number].wordings)
        if self.wording == "mixed":
            return [random_for(record.id, "wording", number).randrange(count)]
        return range(count if self.wording == "all" else 1)
