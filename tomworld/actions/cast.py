"""The names that a generated story may use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Cast:
    setting: str
    roles: Mapping[str, str]
    people: Sequence[str]
    rooms: Sequence[str]
    objects: Sequence[str]
    containers: Mapping[str, Sequence[str]]
    """Each object has containers of its own, so that none ever holds two."""
    open_containers: Sequence[str]
    states: Mapping[str, Sequence[tuple[str, bool]]]
    """The states that each object can get, and whether they show."""
    topics: Sequence[str]
