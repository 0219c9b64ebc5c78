"""Which questions a model is likely to get wrong, learned from their features during a run."""

from collections.abc import Iterable, Sequence
from math import exp
from typing import Any

_SIZE = 1024
"""Features past this many share weights."""
_USUAL_LOG_ODDS = -3.5
_PRIOR_VARIANCE = 1.5


class ErrorModel:
    """Logistic regression with a Gaussian belief about its weights, updated one answer at a time.

    It also counts how often each pair of features has been tried, as a fuzzer counts coverage.
    """

    def __init__(self) -> None:
        import numpy as np

        self._np = np
        self._slots: dict[str, int] = {"": 0}
        self._means = np.zeros(_SIZE)
        self._means[0] = _USUAL_LOG_ODDS
        self._covariance = _PRIOR_VARIANCE * np.eye(_SIZE)
        self._tries = np.zeros((_SIZE, _SIZE), np.float32)

    def encode(self, features: Iterable[str]) -> Any:
        slots = self._slots
        found = (slots.setdefault(name, len(slots) % _SIZE) for name in ("", *sorted(features)))
        return self._np.unique(list(found))

    def chances(self, questions: Sequence[Any]) -> list[float]:
        """That each encoded question is answered wrongly."""
        return [_sigmoid(self._means[slots].sum()) for slots in questions]

    def novelties(self, questions: Sequence[Any]) -> list[float]:
        """About how many of each one's pairs of features have not been tried."""
        tries = self._tries
        return [float(((1 + tries[slots[:, None], slots]) ** -2).sum()) / 2 for slots in questions]

    def note_tried(self, slots: Any) -> None:
        self._tries[slots[:, None], slots] += 1

    def learn(self, slots: Any, wrongness: float) -> None:
        """`wrongness` is 1 for a wrong answer, or the probability that went to wrong options."""
        used = min(len(self._slots), _SIZE)
        covariance = self._covariance[:used, :used]
        spread = covariance[:, slots].sum(axis=1)
        expected, variance = self._means[slots].sum(), spread[slots].sum()
        # The likeliest log odds, given the answer: the slope falls as they rise, so bisect.
        low, high = expected - variance, expected + variance
        for _ in range(20):
            middle = (low + high) / 2
            is_too_low = middle < expected + variance * (wrongness - _sigmoid(middle))
            low, high = (middle, high) if is_too_low else (low, middle)
        chance = _sigmoid(low)
        curvature = chance * (1 - chance)
        self._means[:used] += spread * (low - expected) / variance
        covariance -= self._np.outer(spread, spread * curvature / (1 + curvature * variance))


def _sigmoid(log_odds: float) -> float:
    return 1 / (1 + exp(-max(log_odds, -50)))
