"""Small edits to a finished story."""

from dataclasses import replace
from random import Random

from tomworld.actions import Action
from tomworld.domains.belief.generator.draft import Draft
from tomworld.domains.belief.generator.random_actions import meet_counts, with_random_action
from tomworld.domains.belief.generator.stories import StoryGenerator
from tomworld.seeds import pick

_TRIES = 6


def edited(draft: Draft, generator: StoryGenerator, random: Random) -> Draft | None:
    """A story one edit away that still meets the requirements, if a few tries find one."""
    actions = draft.story.actions
    for _ in range(_TRIES):
        index = random.randrange(len(actions))
        neighbour = pick(random, _EDITS)(draft.at(index), actions[index:], random)
        neighbour = neighbour and meet_counts(neighbour, random)
        if neighbour and neighbour.story.actions != actions and generator.accepts(neighbour):
            return neighbour
    return None


def _resumed(draft: Draft | None, rest: list[Action]) -> Draft | None:
    """The rest of the story, less whatever the edit has made impossible."""
    for action in rest if draft else ():
        draft = draft and (draft.then(action) or draft)
    return draft


def _delete(prefix: Draft, rest: list[Action], random: Random) -> Draft | None:
    return _resumed(prefix, rest[1:])


def _insert(prefix: Draft, rest: list[Action], random: Random) -> Draft | None:
    return _resumed(with_random_action(prefix, random), rest)


def _replace(prefix: Draft, rest: list[Action], random: Random) -> Draft | None:
    return _resumed(with_random_action(prefix, random), rest[1:])


def _postpone(prefix: Draft, rest: list[Action], random: Random) -> Draft | None:
    later = random.randint(2, max(len(rest), 2))
    return _resumed(prefix, [*rest[1:later], rest[0], *rest[later:]])


def _reassign(prefix: Draft, rest: list[Action], random: Random) -> Draft | None:
    if not hasattr(rest[0], "person"):
        return None
    other = {"person": pick(random, prefix.cast.people)}
    return _resumed(prefix.then(replace(rest[0], **other)), rest[1:])


_EDITS = (_delete, _insert, _replace, _postpone, _reassign)
