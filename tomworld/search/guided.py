"""The default search: for whole hard stories while they are in reach, and else for failures."""

from math import sqrt

from tomworld.grading import Verdict
from tomworld.search.candidate import Calls, Candidate
from tomworld.search.explorer import Explorer
from tomworld.search.failures import FailureSearch
from tomworld.search.hard_stories import HardStories
from tomworld.search.space import SearchSpace
from tomworld.search.state import Search

_FIRST_STORIES = 4
"""Other lanes wait until one of these is answered, as a strong model makes whole panels a waste."""
_NONE_HARD, _NONE_CONFIRMED = 30, 150
"""After so many stories with none hard even once, or none confirmed, they are out of reach."""
_LAST_STORIES = 8


class Guided:
    def __init__(
        self, space: SearchSpace, hard: HardStories | None = None, explorer: Explorer | None = None
    ) -> None:
        self.space = space
        self._hard = hard or HardStories(space)
        self._failures = FailureSearch(space, explorer or Explorer(space.domain))
        self._begun = self._stories = self._hard_once = self._answers = self._wrong = 0

    def run(self, search: Search) -> Calls[None]:
        while self._begun >= _FIRST_STORIES > self._stories + 1 and not self.space.seeks_failures:
            yield []
        while search.left > 0:
            if self.space.seeks_failures or self._is_last_chance(search):
                yield from self._failures.step(search)
            else:
                self._begun += 1
                self._observe((yield from self._hard.step(search)))

    def _is_last_chance(self, search: Search) -> bool:
        """A run that has found nothing ends by checking its misses for a failure."""
        is_ending = search.left <= _LAST_STORIES <= search.budget / 4
        return is_ending and self._failures.has_suspects and not self.space.finds

    def _observe(self, candidate: Candidate) -> None:
        self._stories += 1
        if self.space.objective.sought is not Verdict.WRONG:
            return
        self._failures.observe(candidate)
        self._hard_once += candidate.meets_objective
        verdicts = [answer.verdict for answer in candidate.answers.values() if answer.choice]
        self._answers += len(verdicts)
        self._wrong += verdicts.count(Verdict.WRONG)
        # Clearly under a quarter wrong: too few for two thirds of any panel.
        is_strong = self._wrong < self._answers / 4 - 0.6 * sqrt(self._answers) > 1
        is_out_of_reach = self._stories >= (_NONE_CONFIRMED if self._hard_once else _NONE_HARD)
        self.space.seeks_failures |= (is_strong or is_out_of_reach) and not self.space.finds
