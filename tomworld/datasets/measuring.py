"""The figures of `stats` for a whole folder, taken a shard at a time on the workers."""

from collections.abc import Iterable
from typing import Any

from tomworld.stats.counts import Stats


def figures_of(measured: Iterable[tuple[str, Stats]]) -> dict[str, dict[str, Any]]:
    """For `all`, and for each split."""
    totals = {"all": Stats()}
    for split, stats in measured:
        for total in (totals["all"], totals.setdefault(split, Stats())):
            _add(vars(total), vars(stats))
    return {name: total.to_dict() for name, total in totals.items()}


def _add(total: dict[str, Any], more: dict[str, Any]) -> None:
    """Stats holds nothing but nested counts, which start at zero."""
    for key, value in more.items():
        if isinstance(value, int | float):
            total[key] += value
        elif isinstance(value, dict):
            _add(total[key], value)
        else:
            _add(vars(total[key]), vars(value))
