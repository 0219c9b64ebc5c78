"""The stories that a run may try, and which of them it has tried."""

from collections.abc import Callable
from random import Random

from tomworld.models.readability import UnreadableGuard
from tomworld.puzzles import AnyDomain, Puzzle
from tomworld.puzzles.panel import Panel
from tomworld.search.candidate import Candidate, Objective
from tomworld.seeds import random_for

_PATIENCE = 30
"""After this many repeats in a row, the requirements are taken to have no new story left."""


class SearchSpace:
    """All the searches of one run share it, so that no two of them pay for the same story."""

    def __init__(self, domain: AnyDomain, objective: Objective, rules: bool) -> None:
        self.domain, self.objective, self.rules = domain, objective, rules
        self.guard = UnreadableGuard()
        self._outlines: dict[str, str] = {}
        """The outline of each structure that has been tried."""
        self._taken: set[str] = set()
        self._confirmed: set[str] = set()
        self._failing: set[str] = set()
        self._under_way: set[str] = set()
        self._repeats = 0
        self.seeks_failures = False
        """Set once whole hard stories have proved to be out of reach."""
        random = random_for(0, "panel")
        self._has_full_panels = any(domain.sample(random).panel().is_full for _ in range(_PATIENCE))

    @property
    def finds(self) -> int:
        return len(self._confirmed) + len(self._failing)

    def is_askable(self, panel: Panel) -> bool:
        """A story that could never be confirmed is not worth a call, unless all are like that."""
        return panel.is_full or not self._has_full_panels

    def claim(self, puzzle: Puzzle) -> bool:
        """Whether the story could be a new find: untried, and unlike any confirmed or under way."""
        structure = puzzle.structure()
        is_tried = structure in self._outlines
        outline = self._outlines.get(structure) or puzzle.outline()
        if (is_tried or outline in self._taken) and self._repeats < _PATIENCE:
            self._repeats += 1
            return False
        self._outlines[structure] = outline
        self._taken.add(outline)
        self._repeats = 0
        return True

    def settle(self, candidate: Candidate) -> bool:
        """Whether the candidate is a new find. If it is not, a story like it may be tried again."""
        outline = self._outlines[candidate.puzzle.structure()]
        if outline in self._confirmed:
            return False
        if candidate.is_confirmed:
            self._confirmed.add(outline)
        else:
            self._taken.discard(outline)
        return candidate.is_confirmed

    def claim_for_failure(self, puzzle: Puzzle) -> bool:
        """Whether the story is unlike every one that holds a failure, or is under way."""
        key = puzzle.split_key()
        if (key in self._failing or key in self._under_way) and self._repeats < _PATIENCE:
            self._repeats += 1
            return False
        self._under_way.add(key)
        self._repeats = 0
        return True

    def settle_failure(self, puzzle: Puzzle, is_failing: bool) -> bool:
        """Whether the story is a new find."""
        key = puzzle.split_key()
        self._under_way.discard(key)
        is_new = is_failing and key not in self._failing
        self._failing.update([key] * is_new)
        return is_new

    def fresh(self, random: Random, wanted: Callable[[Panel], bool] = lambda _: True) -> Puzzle:
        """A random story that is worth asking about, and has been claimed."""
        while True:
            puzzle: Puzzle = self.domain.sample(random)
            panel = puzzle.panel()
            if self.is_askable(panel) and wanted(panel) and self.claim(puzzle):
                return puzzle
