"""A step of a puzzle's story, as a narrator is given it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Step:
    text: str
    """Its plain words."""
    facts: tuple[str, ...] = ()
    """Short statements that the prose must make. With none, it must say all that `text` says."""
    spoilers: tuple[str, ...] = ()
    """Short statements that the prose must not give away."""
    names: tuple[str, ...] = ()
    """People and things that the prose must name."""
    verbatim: bool = False
    """Whether the plain words are kept, as for instructions or a heading."""
