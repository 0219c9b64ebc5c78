"""Random questions, each from a story of its own that has not been used before."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

from tomworld.puzzles import AnyDomain, Puzzle, Question

_QUESTIONS_PER_STORY = 24
_STORIES_PER_MATCH = 120
"""On average. Past this, such questions are taken to be too rare to find."""
_MOST_REPEATS = 50

Wanted = Callable[[frozenset[str]], bool]


class FreshQuestions:
    def __init__(self, domain: AnyDomain, random: Random) -> None:
        self._domain, self._random = domain, random
        self._used: set[str] = set()
        self._repeats = 0

    def claim(self, puzzle: Puzzle) -> bool:
        """Whether its structure is new. Once none is left, a new cast has to do."""
        structure = puzzle.structure()
        self._repeats = self._repeats + 1 if structure in self._used else 0
        self._used.add(structure)
        return not 0 < self._repeats < _MOST_REPEATS

    def take(self, count: int, wanted: Wanted | None = None) -> list[tuple[Puzzle, Question]]:
        found = islice(self.stories(count, wanted), max(count, 0))
        return [(puzzle, questions[0]) for puzzle, questions in found]

    def stories(self, count: int, wanted: Wanted | None) -> Iterator[tuple[Puzzle, list[Question]]]:
        """Each with its wanted questions, in random order."""
        for _ in range(count * _STORIES_PER_MATCH):
            puzzle = self._domain.sample(self._random)
            questions = puzzle.some_questions(self._random, _QUESTIONS_PER_STORY if wanted else 1)
            matching = [q for q in questions if not wanted or wanted(puzzle.features(q))]
            if matching and self.claim(puzzle):
                yield puzzle, matching
