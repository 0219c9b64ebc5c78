"""A beat is what one passage must tell: a step, or a few like steps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tomworld.actions import Carry, Change, Chat, Enter, Story, Tell
from tomworld.actions.action import Moment
from tomworld.english import listed
from tomworld.infill.checks import Check, aside_checks, deed_checks, onlooker_checks
from tomworld.infill.names import Names

MAX_GROUP = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Beat:
    plain: str
    """What the narrator is to retell."""
    names: Names
    kept: str = ""
    """Plain sentences that follow the passage as they are."""
    needed: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    """Names that may appear, beside those that must."""
    unspoken: tuple[str, ...] = ()
    """Names that no character may say."""
    checks: tuple[Check, ...] = ()
    max_sentences: int = 2
    spoken: bool = False
    """It is a conversation, in which people may chat and repeat things."""
    barred: re.Pattern[str] | None = None
    """Words that would state what must only be implied."""


def groups_of(story: Story) -> Iterator[list[Moment]]:
    """Only arrivals from outside are grouped: any other order of steps decides who saw what."""
    group: list[Moment] = []
    for step in story.steps:
        room = _arrival(step)
        if group and not (room and room == _arrival(group[0]) and len(group) < MAX_GROUP):
            yield group
            group = []
        group.append(step)
    if group:
        yield group


def beat_for(steps: Sequence[Moment], names: Names, *, with_asides: bool = True) -> Beat:
    """Asides say who peeked or was distracted, whether a change shows and what was a lie.

    Without them the narrator tells only the deed, and they are kept in their plain words.
    """
    last = steps[-1]
    deed, asides = split_told(last)
    if len(steps) > 1:
        arrivals = [step.action for step in steps if isinstance(step.action, Enter)]
        deed = f"{listed([a.person for a in arrivals])} entered the {arrivals[0].room}."
    plain = f"{deed} {asides}".rstrip() if with_asides else deed
    checks = [check for step in steps for check in deed_checks(step, names.people)]
    if with_asides:
        checks += aside_checks(last)
    if len(steps) == 1:
        checks += onlooker_checks(last, names.people, with_asides)
    return Beat(
        plain=plain,
        kept="" if with_asides else asides,
        names=names,
        needed=tuple(names.found_in(plain)),
        allowed=_rooms_of(last),
        unspoken=_unspoken(last, names),
        checks=tuple(checks),
        max_sentences=names.masked(plain).count(". ") + len(steps) + 1,
    )


def split_told(step: Moment) -> tuple[str, str]:
    """A step's plain words, as the deed and the asides."""
    action = step.action
    deed, told = action.sentence(step.before), action.told(step.before)
    if not told.startswith(deed):
        return told, ""
    if type(action) is Change or (type(action) is Tell and action.is_lie(step.before)):
        deed = deed.rpartition(". ")[0] + "."
    return deed, told.removeprefix(deed).strip()


def _arrival(step: Moment) -> str | None:
    action = step.action
    if type(action) is Enter and not step.before.scene.people.get(action.person):
        return action.room
    return None


def _unspoken(step: Moment, names: Names) -> tuple[str, ...]:
    """Speech would tell those left behind where someone goes, or the distracted what is done."""
    action = step.action
    if isinstance(action, Carry | Enter):
        return () if _arrival(step) else (action.room,)
    is_missed = getattr(action, "distracted", ()) and not isinstance(action, Chat | Tell)
    return names.things if is_missed else ()


def _rooms_of(step: Moment) -> tuple[str, ...]:
    """Where the actor is. A speaker's room is left out, as it could pass for part of a claim."""
    room = step.before.scene.people.get(getattr(step.action, "person", ""))
    return (room,) if room and not isinstance(step.action, Tell) else ()
