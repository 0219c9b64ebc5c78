"""The search for failures: single questions that a model keeps getting wrong.

A failure is a question that the model gets wrong again in at least three of four fresh casts and
wordings, while it gets the story's control right.
"""

from collections import deque
from dataclasses import dataclass, field
from random import Random
from statistics import fmean

from tomworld.grading import Verdict
from tomworld.puzzles import AnyDomain, Puzzle, Question
from tomworld.puzzles.panel import Panel, Probe, rotated
from tomworld.search.candidate import Answer, Calls, Candidate, Failure
from tomworld.search.explorer import Explorer
from tomworld.search.space import SearchSpace
from tomworld.search.state import Search

CASTS = 4
WRONG_CASTS = 3
_MOST_SUSPECTS = 12


def recheck_of(
    domain: AnyDomain, puzzle: Puzzle, probe: Probe, turn: int, random: Random
) -> tuple[Puzzle, Probe]:
    """The question in a fresh cast. Its wording and the order of its options change by turns."""
    recast = domain.recast(puzzle, random)
    if turn % 2:  # Three wrong of four then takes a wrong answer in each style.
        recast = domain.reword(recast, random)
    question = puzzle.counterpart(probe.question, recast)
    wording = (probe.wording + turn + 1) % len(question.wordings)
    return recast, Probe(question, wording, tuple(rotated(question.options, turn)))


def is_settled(rechecks: list[Answer]) -> bool:
    """A first recheck that is right ends it too: nearly every such miss was a slip."""
    wrong = sum(answer.verdict is Verdict.WRONG for answer in rechecks)
    others = len(rechecks) - wrong
    return wrong == WRONG_CASTS or others > CASTS - WRONG_CASTS or (others > 0 and not wrong)


def is_failure(rechecks: list[Answer]) -> bool:
    return sum(answer.verdict is Verdict.WRONG for answer in rechecks) >= WRONG_CASTS


@dataclass
class Suspect:
    """A wrong answer that is being checked. Any search of the run may take it further."""

    candidate: Candidate
    answer: Answer
    rechecks: list[Candidate] = field(default_factory=list)

    @property
    def answers(self) -> list[Answer]:
        return [recheck.answers[0] for recheck in self.rechecks]


class FailureSearch:
    def __init__(self, space: SearchSpace, explorer: Explorer) -> None:
        self.space, self.explorer = space, explorer
        self._suspects: deque[Suspect] = deque()

    @property
    def has_suspects(self) -> bool:
        return bool(self._suspects)

    def observe(self, candidate: Candidate) -> None:
        """Keeps one miss of a story that was asked about as a whole, to check later."""
        wrong = [a for a in candidate.answers.values() if a.verdict is Verdict.WRONG]
        if (
            wrong
            and not candidate.is_confirmed
            and (not candidate.control or candidate.is_followed)
        ):
            self._suspects.append(Suspect(candidate, wrong[0]))
        if len(self._suspects) > _MOST_SUSPECTS:
            self._suspects.popleft()

    def run(self, search: Search) -> Calls[None]:
        while search.left > 0:
            yield from self.step(search)

    def step(self, search: Search) -> Calls[None]:
        """Spends one story of the budget, or a few on one suspect."""
        if self._suspects:
            yield from self._check(self._suspects.pop(), search)
            return
        puzzle, question = self.next_question(search.random)
        probe = Probe(question, search.random.randrange(len(question.wordings)), question.options)
        control = puzzle.control()
        candidate = search.begin(
            puzzle, Panel([probe], Probe(control, 0, control.options) if control else None)
        )
        [answer] = yield from search.ask(candidate, [0])
        search.best = search.best or (None if candidate.is_skipped else candidate)
        if answer.verdict is Verdict.WRONG:
            self._suspects.append(Suspect(candidate, answer))
            return
        self.space.settle_failure(puzzle, False)
        if answer.choice:
            self.explorer.learn(puzzle, question, answer.wrongness)

    def next_question(self, random: Random) -> tuple[Puzzle, Question]:
        return self.explorer.next(random, self.space.claim_for_failure)

    def _check(self, suspect: Suspect, search: Search) -> Calls[None]:
        candidate, probe = suspect.candidate, suspect.answer.probe
        while not is_settled(suspect.answers):
            if search.left <= 0:
                self._suspects.append(suspect)
                return
            turn, domain = len(suspect.rechecks), self.space.domain
            recast, again = recheck_of(domain, candidate.puzzle, probe, turn, search.random)
            recheck = search.begin(recast, Panel([again], None))
            yield from search.ask(recheck, [0])
            suspect.rechecks.append(recheck)
        wrongness = fmean(answer.wrongness for answer in suspect.answers)
        self.explorer.learn(candidate.puzzle, probe.question, wrongness)
        if is_failing := is_failure(suspect.answers):
            yield from search.ask(candidate, [], control=True)
            is_failing = candidate.is_followed or not candidate.panel.control
        if self.space.settle_failure(candidate.puzzle, is_failing):
            candidate.failures.append(Failure(suspect.answer, suspect.rechecks))
            search.add_find(candidate)
