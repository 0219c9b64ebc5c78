"""Small pieces of English that sentences and questions share."""

from bisect import bisect_left
from collections.abc import Sequence

_SURFACES = frozenset(
    {"bench", "counter", "desk", "floor", "mantelpiece", "plate", "shelf", "table", "tray"}
)


def listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def band(value: int, tops: Sequence[int]) -> str:
    """The range that holds a count, such as "6–10" or "101+"."""
    index = bisect_left(tops, value)
    low = tops[index - 1] + 1 if index else 1
    return f"{low}–{tops[index]}" if index < len(tops) else f"{low}+"


def inside(container: str) -> str:
    """ "in the box", but "on the table"."""
    return f"{'on' if container.rpartition(' ')[2] in _SURFACES else 'in'} the {container}"


def giving(state: str, thing: str) -> str:
    """ "sprinkled it with salt" for a state that starts with a participle, or "made it wet"."""
    verb, _, rest = state.partition(" ")
    if _is_participle(verb):
        return f"{verb} {thing} {rest}".rstrip()
    return f"changed {thing} so that it was {state}"


def having(state: str, *, past: bool = False) -> str:
    """ "has been salted", or "is wet"."""
    if _is_participle(state.partition(" ")[0]):
        return f"{'had' if past else 'has'} been {state}"
    return f"{'was' if past else 'is'} {state}"


def _is_participle(word: str) -> bool:
    return len(word) > 3 and word.endswith("ed")
