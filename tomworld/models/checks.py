"""Checks of the numbers that a caller passes in. None means "not set", and passes."""

import math
from numbers import Real
from typing import Any

from tomworld.errors import TomworldError


def check_at_least(name: str, value: Any, least: float) -> None:
    if value is None:
        return
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise TomworldError(f"`{name}` must be a number, not {value!r}")
    if value < least:
        raise TomworldError(f"`{name}` must be at least {least}, not {value}")


def count_at_least(name: str, value: Any, least: float) -> int | None:
    """The value as an int, so that 1e4 will do."""
    check_at_least(name, value, least)
    if value is not None and value != int(value):
        raise TomworldError(f"`{name}` must be a whole number, not {value}")
    return None if value is None else int(value)
