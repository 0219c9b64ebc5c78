"""The search for one story: its budget, what it has tried, and the best so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from tomworld.puzzles import Puzzle
from tomworld.search.candidate import Answer, Calls, Candidate
from tomworld.search.space import SearchSpace


@dataclass(eq=False)
class Search:
    space: SearchSpace
    index: int
    budget: int
    random: Random
    stories_asked: int = 0
    questions_asked: int = 0
    unreadable: int = 0
    best: Candidate | None = None
    confirmed: list[Candidate] = field(default_factory=list)
    progress: list[tuple[int, float | None]] = field(default_factory=list)
    """The best story's accuracy, after so many questions, each time that it changed."""

    @property
    def left(self) -> int:
        """The budget, less one story kept back to recast the best."""
        needs_recast = self.budget > 1 and not (self.best and self.best.recast)
        return self.budget - self.stories_asked - needs_recast

    def begin(self, puzzle: Puzzle) -> Candidate:
        """Spend one story of the budget."""
        self.stories_asked += 1
        rules = puzzle.rules if self.space.rules else ""
        return Candidate(puzzle, puzzle.panel(), rules, self.space.objective)

    def begin_recast(self, puzzle: Puzzle) -> Candidate:
        return self.begin(self.space.domain.recast(puzzle, self.random))

    def ask(
        self, candidate: Candidate, places: Sequence[int], *, control: bool = False
    ) -> Calls[list[Answer]]:
        answers = yield from candidate.ask(places, control=control)
        self.questions_asked += len(answers)
        for answer in answers:
            self.unreadable += answer.choice is None
            self.space.guard.add(answer.reply, answer.choice is None)
        return answers

    def ask_all(self, candidate: Candidate) -> Calls[object]:
        return self.ask(candidate, candidate.unasked, control=True)

    def judge(
        self, candidate: Candidate, examine: Callable[[Candidate], Calls[object]] | None = None
    ) -> Calls[None]:
        """Examine a finished story, and again in a fresh cast if it meets the objective."""
        examine = examine or self.ask_all
        yield from examine(candidate)
        if candidate.is_complete:
            self._consider(candidate)
        if candidate.meets_objective and self.stories_asked < self.budget:
            yield from examine(self._recast(candidate))
            self._consider(candidate)
        if self.space.settle(candidate):
            self.confirmed.append(candidate)

    def could_matter(self, candidate: Candidate) -> bool:
        """Whether it could be confirmed, or be the best, if all its other answers go its way."""
        has_failed = candidate.control is not None and not candidate.is_followed
        if candidate.panel.is_full and not has_failed and candidate.misses <= candidate.allowance:
            return True
        if candidate.is_recast:
            return False
        hope = has_failed, True, candidate.misses / len(candidate.panel.probes), 1.0
        return self.best is None or hope < self.best.rank

    def conclude(self) -> Calls[None]:
        """See that the best story has been asked everything in both of its casts."""
        if best := self.best:
            if best.recast is None and self.stories_asked < self.budget:
                self._recast(best)
            if best.recast:
                yield from self.ask_all(best.recast)
            self.progress.append((self.questions_asked, best.accuracy))

    def _recast(self, candidate: Candidate) -> Candidate:
        candidate.recast = self.begin_recast(candidate.puzzle)
        candidate.recast.is_recast = True
        return candidate.recast

    def _consider(self, candidate: Candidate) -> None:
        if self.best is None or candidate.rank < self.best.rank:
            self.best = candidate
            self.progress.append((self.questions_asked, candidate.accuracy))
