"""95% intervals for a share. The libraries are imported late, as they are slow to load."""

from collections.abc import Sequence

Interval = tuple[float, float]


def wilson_interval(hits: float, total: float, degrees_of_freedom: int | None = None) -> Interval:
    """For independent trials. With `degrees_of_freedom` it uses Student's t."""
    from scipy.special import ndtr, stdtrit
    from statsmodels.stats.proportion import proportion_confint

    if not total:
        return 0.0, 1.0
    alpha = 2 * ndtr(-stdtrit(degrees_of_freedom, 0.975)) if degrees_of_freedom else 0.05
    low, high = proportion_confint(hits, total, alpha, method="wilson")
    return max(0.0, float(low)), min(1.0, float(high))


def clustered_interval(stories: Sequence[tuple[int, int]]) -> Interval:
    """From each story's (hits, questions). The questions on one story rise and fall together.

    It is Wilson's interval for the number of independent questions that would vary as much.
    """
    total = sum(questions for _, questions in stories)
    share, count = sum(hits for hits, _ in stories) / max(total, 1), len(stories)
    if share in (0, 1) or count == 1:  # Nothing shows that a story is worth more than one trial.
        return wilson_interval(share * count, count)
    squares = sum((hits - share * questions) ** 2 for hits, questions in stories)
    variance = squares * count / (count - 1) / total**2
    size = min(total, share * (1 - share) / variance) if variance else total
    return wilson_interval(share * size, size, count - 1)
