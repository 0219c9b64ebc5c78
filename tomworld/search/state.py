"""The search for one story: its budget, what it has tried, and the best so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from tomworld.puzzles import Puzzle
from tomworld.puzzles.panel import Panel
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
    skipped: int = 0
    is_over: bool = False
    best: Candidate | None = None
    finds: list[Candidate] = field(default_factory=list)
    """The stories that are confirmed, or hold a failure."""
    progress: list[tuple[int, float | None]] = field(default_factory=list)
    """The best story's accuracy, after so many questions, each time that it changed."""

    @property
    def left(self) -> int:
        """The budget, less one story kept back to recast the best."""
        return self.budget - self.stories_asked - (self.budget > 1 and self._owes_recast)

    @property
    def _owes_recast(self) -> bool:
        """Once failures are sought, only the first search recasts a story that has none."""
        best = self.best
        if not self.space.seeks_failures:
            return not (best and (best.recast or best.failures))
        return self.index == 0 and bool(
            best and best.panel.is_full and not (best.recast or best.failures)
        )

    def begin(self, puzzle: Puzzle, panel: Panel | None = None) -> Candidate:
        """Spend one story of the budget."""
        self.stories_asked += 1
        rules = puzzle.rules if self.space.rules else ""
        return Candidate(puzzle, panel or puzzle.panel(), rules, self.space.objective)

    def begin_recast(self, puzzle: Puzzle) -> Candidate:
        return self.begin(self.space.domain.recast(puzzle, self.random))

    def ask(
        self, candidate: Candidate, places: Sequence[int], *, control: bool = False
    ) -> Calls[list[Answer]]:
        answers = yield from candidate.ask(places, control=control)
        if candidate.is_skipped:
            self.skipped += bool(answers)
            return answers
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
        if candidate.is_complete and not candidate.is_skipped:
            self._consider(candidate)
        if candidate.meets_objective and self.stories_asked < self.budget:
            yield from examine(self._recast(candidate))
            self._consider(candidate)
        if self.space.settle(candidate):
            self.finds.append(candidate)

    def add_find(self, candidate: Candidate) -> None:
        self.finds.append(candidate)
        self._consider(candidate)

    def could_matter(self, candidate: Candidate) -> bool:
        """Whether it could be confirmed, or be the best, if all its other answers go its way."""
        if candidate.is_skipped:
            return False
        has_failed = candidate.control is not None and not candidate.is_followed
        if candidate.panel.is_full and not has_failed and candidate.misses <= candidate.allowance:
            return True
        if candidate.is_recast:
            return False
        hope = has_failed, True, True, candidate.misses / len(candidate.panel.probes), 1.0
        return self.best is None or hope < self.best.rank

    def conclude(self) -> Calls[None]:
        """See that the best story has been asked everything in both of its casts."""
        if best := self.best:
            yield from self.ask(best, [], control=True)
            if self._owes_recast and self.stories_asked < self.budget:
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
