"""A cheap guess at which option a model will choose, learned from its replies during a run."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from math import exp
from typing import NamedTuple

from tomworld.puzzles.panel import Probe

_PRIOR_VARIANCE = 0.25


class Guess(NamedTuple):
    """A probe as the predictor sees it: the weights that count for each option."""

    weights: list[list[int]]
    gold: int


def outcomes_of(probe: Probe) -> tuple[str, ...]:
    """A question without options is answered rightly, or in some other way."""
    return probe.options or (probe.question.answer, "")


class Predictor:
    """A softmax over the options, with a Gaussian belief about each feature's weight.

    A weight that has seen little evidence moves far, so a few dozen replies already help.
    """

    def __init__(self) -> None:
        self._slots: dict[str, int] = defaultdict(self._new_slot)
        self._means: list[float] = []
        self._precisions: list[float] = []

    def read(self, probe: Probe, features: Mapping[str, list[str]], *, as_listed: bool) -> Guess:
        """A feature has one weight for all belief questions, and one more for each wording.

        The order of the options counts only `as_listed`: it changes with the cast, so it
        explains replies but must not be sought.
        """
        offsets = (3,) if probe.question.is_control else (0, 1 + probe.wording % 2)
        slots, weights = self._slots, []
        for place, option in enumerate(options := outcomes_of(probe)):
            found = [slots[name] + n for name in features.get(option, ()) for n in offsets]
            if as_listed:
                found.append(slots[f"option {place} of {len(options)}"])
            weights.append(found)
        return Guess(weights, options.index(probe.question.answer))

    def chance_right(self, guess: Guess) -> float:
        return self._chances(guess)[guess.gold]

    def learn(self, guess: Guess, chosen: list[float]) -> None:
        """`chosen` is the model's probability for each option, or 1 for its choice."""
        gradient: dict[int, float] = defaultdict(float)
        mean: dict[int, float] = defaultdict(float)
        square: dict[int, float] = defaultdict(float)
        for weights, chance, actual in zip(
            guess.weights, self._chances(guess), chosen, strict=True
        ):
            for weight, times in Counter(weights).items():
                gradient[weight] += (actual - chance) * times
                mean[weight] += chance * times
                square[weight] += chance * times**2
        curvature = {w: square[w] - mean[w] ** 2 for w in mean}
        doubt = 1 + sum(value / self._precisions[w] for w, value in curvature.items())
        for weight, value in curvature.items():
            self._means[weight] += gradient[weight] / self._precisions[weight] / doubt
            self._precisions[weight] += value / doubt

    def _chances(self, guess: Guess) -> list[float]:
        mean_of = self._means.__getitem__
        pulls = [sum(map(mean_of, weights)) for weights in guess.weights]
        top = max(pulls)
        odds = [exp(pull - top) for pull in pulls]
        total = sum(odds)
        return [value / total for value in odds]

    def _new_slot(self) -> int:
        """Four weights: for beliefs, for each of their two wordings, and for controls."""
        self._means += [0.0] * 4
        self._precisions += [1 / _PRIOR_VARIANCE] * 4
        return len(self._means) - 4
