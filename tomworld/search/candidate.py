"""One story, in one cast, put to the model."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from tomworld.grading import Verdict
from tomworld.models import Reply, Request
from tomworld.puzzles import Puzzle
from tomworld.puzzles.fields import SearchReply
from tomworld.puzzles.panel import Panel, Probe
from tomworld.puzzles.question import prompt_for

T = TypeVar("T")
Calls = Generator[list[Request], list[Reply], T]
"""A piece of a search. It yields requests, is sent their replies, and calls no model itself."""

TOO_LONG = "too long for the model"
ALL_SKIPPED = f"Every story was skipped: {TOO_LONG}. Use shorter stories, or a longer context"


class Answer(NamedTuple):
    probe: Probe
    reply: Reply
    choice: str | None
    verdict: Verdict
    reason: str = ""

    @property
    def wrongness(self) -> float:
        """The probability that went to wrong options, where the model gives one, or else 0 or 1."""
        if given := self.reply.probabilities:
            return 1 - min(given.get(self.probe.question.answer, 0), 1)
        return float(self.verdict is Verdict.WRONG)

    def stored(self) -> SearchReply:
        probe, reply = self.probe, self.reply
        return SearchReply(
            question=probe.text,
            chain=probe.question.chain,
            options=probe.options,
            answer=probe.question.answer,
            reply=reply.text,
            reasoning=reply.reasoning,
            choice=self.choice,
            verdict=self.verdict,
            reason=self.reason,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
        )


def request_for(puzzle: Puzzle, probe: Probe, rules: str) -> Request:
    return Request(prompt_for(rules, puzzle.text, probe.text, probe.options), probe.options)


def graded(puzzle: Puzzle, probe: Probe, reply: Reply) -> Answer:
    if reply.truncated:
        return Answer(probe, reply, None, Verdict.UNREADABLE)
    grade = puzzle.grade(replace(probe.question, options=probe.options), reply.text)
    return Answer(probe, reply, grade.choice, grade.verdict, grade.reason)


class Objective(NamedTuple):
    name: str
    sought: Verdict
    """An unreadable reply is never what is sought, so it makes no story look hard, or easy."""
    tolerance: float
    """The share of the other verdicts that a story may have and still count."""


OBJECTIVES = {
    "hard": Objective("hard", Verdict.WRONG, 1 / 3),
    "easy": Objective("easy", Verdict.CORRECT, 0),
}


class Failure(NamedTuple):
    answer: Answer
    rechecks: list["Candidate"]


@dataclass(eq=False)
class Candidate:
    puzzle: Puzzle
    panel: Panel
    rules: str
    objective: Objective
    answers: dict[int, Answer] = field(default_factory=dict)
    """By place in the panel."""
    control: Answer | None = None
    recast: "Candidate | None" = None
    is_recast: bool = False
    is_skipped: bool = False
    """It was too long for the model."""
    failures: list[Failure] = field(default_factory=list)

    def ask(self, places: Sequence[int], *, control: bool = False) -> Calls[list[Answer]]:
        probes = [self.panel.probes[place] for place in places]
        if control := bool(control and self.panel.control and not self.control):
            probes += filter(None, [self.panel.control])
        if not probes:
            return []
        replies = yield [request_for(self.puzzle, probe, self.rules) for probe in probes]
        answers = [graded(self.puzzle, *pair) for pair in zip(probes, replies, strict=True)]
        self.is_skipped |= replies[0].refusal == TOO_LONG
        self.answers.update(zip(places, answers, strict=False))
        if control:
            self.control = answers[-1]
        return answers

    @property
    def unasked(self) -> list[int]:
        return [place for place in range(len(self.panel.probes)) if place not in self.answers]

    @property
    def is_complete(self) -> bool:
        return not self.unasked and (self.control is not None or self.panel.control is None)

    @property
    def misses(self) -> int:
        """Replies other than those sought. For a hard story, these are the right answers."""
        return sum(answer.verdict != self.objective.sought for answer in self.answers.values())

    @property
    def allowance(self) -> int:
        return int(self.objective.tolerance * len(self.panel.probes) + 1e-9)

    @property
    def score(self) -> float:
        """Lower is better. It is 1 for a story that has no questions."""
        return self.misses / len(self.answers) if self.answers else 1.0

    @property
    def accuracy(self) -> float | None:
        """Among the readable replies about beliefs."""
        verdicts = [answer.verdict for answer in self.answers.values() if answer.choice is not None]
        return verdicts.count(Verdict.CORRECT) / len(verdicts) if verdicts else None

    @property
    def is_followed(self) -> bool:
        return self.control is not None and self.control.verdict == Verdict.CORRECT

    @property
    def meets_objective(self) -> bool:
        is_settled = self.panel.is_full and not self.unasked and self.is_followed
        return is_settled and self.misses <= self.allowance

    @property
    def is_confirmed(self) -> bool:
        return self.meets_objective and self.recast is not None and self.recast.meets_objective

    @property
    def rank(self) -> tuple[bool, bool, bool, float, float]:
        """The best story has the lowest."""
        again = self.recast.score if self.recast else 1.0
        score = (self.score + again) / 2 if self.is_confirmed else self.score
        return not self.is_followed, not self.is_confirmed, not self.failures, score, again
