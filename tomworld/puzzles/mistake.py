"""What a wrong answer says about the model that gave it."""

from enum import StrEnum
from typing import NamedTuple


class Match(StrEnum):
    """Whose view a wrong answer matches. The first that applies is taken."""

    REALITY = "reality"
    SHORTER_CHAIN = "a shorter chain"
    EARLIER_MOMENT = "an earlier moment"
    NONE = "none"
    UNKNOWN = "unknown"
    """The engine cannot replay the story, or does not know what is asked."""


class Mistake(NamedTuple):
    match: Match = Match.UNKNOWN
    chain: tuple[str, ...] = ()
    step: int | None = None
