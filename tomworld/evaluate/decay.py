"""How fast accuracy falls as a belief changes more often."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from math import log

from tomworld.intervals import Interval

_LOWEST, _HIGHEST = 1e-12, 1 - 1e-12


def fit_decay(answers: Iterable[tuple[Hashable, int, bool]]) -> tuple[float, Interval]:
    """The likeliest ε in accuracy = (1 − ε)^n, from (story, n, is right) with n of 1 or more.

    The interval is the likelihood ratio's, widened by as much as stories cluster.
    """
    from scipy.special import ndtri, stdtrit

    stories: dict[Hashable, Counter[tuple[int, bool]]] = defaultdict(Counter)
    total: Counter[tuple[int, bool]] = Counter()
    for story, steps, is_right in answers:
        stories[story][steps, is_right] += 1
        total[steps, is_right] += 1

    def slope(counts: Counter[tuple[int, bool]], keep: float) -> float:
        return sum(
            count * n * (1 if right else -(keep**n) / (1 - keep**n))
            for (n, right), count in counts.items()
        )

    def likelihood(keep: float) -> float:
        return sum(
            count * (n * log(keep) if right else log(1 - keep**n))
            for (n, right), count in total.items()
        )

    best = _zero(lambda keep: slope(total, keep), _LOWEST, _HIGHEST)
    inflation, z = total.total() / len(stories), ndtri(0.975)
    if len(stories) > 1 and len({right for _, right in total}) > 1:
        information = sum(c * n * n * best**n / (1 - best**n) for (n, _), c in total.items())
        spread = sum(slope(counts, best) ** 2 for counts in stories.values())
        inflation = max(1.0, spread * len(stories) / (len(stories) - 1) / information)
        z = stdtrit(len(stories) - 1, 0.975)
    floor = likelihood(best) - inflation * z * z / 2
    low = _zero(lambda keep: floor - likelihood(keep), _LOWEST, best)
    high = _zero(lambda keep: likelihood(keep) - floor, best, _HIGHEST)
    return 1 - best, (1 - high, 1 - low)


def _zero(function: Callable[[float], float], low: float, high: float) -> float:
    """Where a falling function crosses zero, or the end that is nearest to that."""
    from scipy.optimize import brentq

    if function(low) <= 0 or function(high) >= 0:
        return low if function(low) <= 0 else high
    return float(brentq(function, low, high))
