"""What every action is. A new action is one registered subclass."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from random import Random
from typing import Any, ClassVar, Self, TypeVar

from tomworld.actions.cast import Cast
from tomworld.english import listed
from tomworld.plugins import registry
from tomworld.world import Step, World

Moment = World["Action"]
Renaming = Mapping[str, Mapping[str, str]]
"""New names for old, under "person", "room", "object", "container" and "topic"."""

_NAMING_PEOPLE = {"to", "distracted", "peeking"}


@dataclass(frozen=True, slots=True)
class Action:
    name: ClassVar[str]
    """The value of "action" in JSON."""
    kinds: ClassVar[tuple[str, ...]] = ()
    """The names by which `--actions` asks for it."""
    rules: ClassVar[tuple[str, ...]] = ()
    """What a reader must be told in order to follow it."""
    is_move: ClassVar[bool] = False
    """Whether it counts towards `--moves`."""
    needs_object: ClassVar[bool] = True

    def happen(self, step: Step) -> None:
        """Say who perceives it, check that it is allowed, change the scene, and teach."""
        raise NotImplementedError

    def sentence(self, before: Moment) -> str:
        """Plain words that state every fact which an answer could rest on."""
        raise NotImplementedError

    @classmethod
    def propose(cls, before: Moment, cast: Cast, kind: str, random: Random) -> Self | None:
        """A random action of this kind that could come next, if one comes to hand."""
        return None

    def is_fair(self, after: Moment) -> bool:
        """Whether careful readers would agree with the rules about what follows from it."""
        return True

    def kinds_in(self, before: Moment) -> tuple[str, ...]:
        """Which of `kinds` this one is."""
        return self.kinds

    def deed(self) -> str | None:
        """The words for a memory question: "Did Anne <deed>?"."""
        return None

    def note(self, before: Moment) -> str:
        """The end of `sentence` that a narrator may leave in its plain words."""
        return ""

    def told(self, before: Moment) -> str:
        return self.sentence(before)

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"action": self.name}
        for name in field_names(type(self)):
            value = getattr(self, name)
            if value is not None and value != ():
                data[name] = list(value) if type(value) is tuple else value
        return data

    def renamed(self, renaming: Renaming, states: Mapping[tuple[str, str], str]) -> Self:
        """A field is renamed if it has one of the usual names."""
        old = {name: getattr(self, name) for name in field_names(type(self))}
        new = dict(old)
        for name, value in old.items():
            if not value:
                continue
            if name == "state":
                new[name] = states.get((old.get("object", ""), value), value)
            elif names := renaming.get("person" if name in _NAMING_PEOPLE else name):
                is_list = type(value) is tuple
                new[name] = (
                    tuple(map(names.get, value, value)) if is_list else names.get(value, value)
                )
        return type(self)(**new)


@dataclass(frozen=True, slots=True)
class Noticeable(Action):
    """An action that someone may miss, or perceive in secret."""

    peeked_as: ClassVar[str] = "watched"

    distracted: tuple[str, ...] = field(default=(), kw_only=True)
    peeking: tuple[str, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        for name in ("distracted", "peeking"):
            if people := getattr(self, name):
                unique = (people,) if isinstance(people, str) else tuple(dict.fromkeys(people))
                object.__setattr__(self, name, unique)
            elif people != ():
                object.__setattr__(self, name, ())

    def in_room_of(self, person: str, step: Step) -> str:
        """Have it happen in the actor's room, which is returned."""
        room = step.room_of(person)
        step.happens_in(room)
        step.modify(person, self.distracted, self.peeking)
        return room

    def told(self, before: Moment) -> str:
        return f"{self.sentence(before)} {self.onlookers(before)}".rstrip()

    def onlookers(self, before: Moment, this: str = "this") -> str:
        """Who missed it, and who perceived it in secret."""
        text = ""
        if self.distracted:
            verb = "was" if len(self.distracted) == 1 else "were"
            text += f" {listed(self.distracted)} {verb} distracted and missed {this},"
            text += " but nobody noticed."
        if self.peeking:
            text += f" {listed(self.peeking)} secretly {self.peeked_as} {this}, and nobody noticed."
        return text.lstrip()


ACTIONS: dict[str, type[Action]] = registry("actions")

T = TypeVar("T", bound=type[Action])


def register(action: T) -> T:
    """Make an action known to JSON, `--actions`, sampling and search."""
    ACTIONS[action.name] = action
    return action


def field_names(action: type[Action]) -> tuple[str, ...]:
    if action not in _FIELD_NAMES:
        ordered = sorted(fields(action), key=lambda f: bool(f.kw_only))
        _FIELD_NAMES[action] = tuple(f.name for f in ordered)
    return _FIELD_NAMES[action]


_FIELD_NAMES: dict[type[Action], tuple[str, ...]] = {}
