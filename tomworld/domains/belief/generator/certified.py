"""Building stories whose deepest question has no shortcut.

The answer of a chain is the last move that all of its people saw. So everyone sees one move, and
then each of them in turn is the only one to miss a later move. Every shorter chain then has a newer
answer. If they take their turns from the chain's last person to its second, each prefix rests on
a move of its own; the first person's turn can come at any time. The engine checks the result.
"""

from dataclasses import replace
from random import Random

from tomworld.actions import Action, Enter, Leave, Move
from tomworld.domains.belief.generator.draft import Draft
from tomworld.domains.belief.generator.random_actions import (
    meet_counts,
    propose,
    with_random_action,
)
from tomworld.domains.belief.questions import certified_questions
from tomworld.seeds import pick

_ASIDE_SHARE = 0.2


def build_certified(empty: Draft, random: Random) -> Draft | None:
    spec, cast = empty.spec, empty.cast
    order = spec.certify or 1
    chain, object = random.sample(cast.people, order), pick(random, cast.objects)
    absent = [[person] for person in reversed(chain[1:])]
    absent.insert(random.randrange(order), chain[:1])
    spare = spec.moves - order - 1 - len(spec.required & spec.moving - {"move"})
    # Extra moves after the shared one, so that its position gives nothing away.
    for _ in range(random.randrange(max(spare, 1))):
        missing = random.sample(chain, random.randint(1, order))
        absent.insert(random.randint(0, len(absent)), missing)

    draft = _prelude(empty, spec.moves - len(absent) - 1, random)
    if draft and spec.moves > order:
        draft = _stage(draft, chain, [], object, None, random)
    if not draft or not (place := draft.story.scene.place(object)):
        return None
    for missing in absent:
        draft = draft and _stage(draft, chain, missing, object, place.container, random)
    draft = draft and meet_counts(draft, random)
    return draft if draft and is_certified(draft) else None


def is_certified(draft: Draft) -> bool:
    return draft.is_finished() and bool(certified_questions(draft.story, draft.spec.certify or 1))


def _prelude(draft: Draft, moves: int, random: Random) -> Draft | None:
    """An ordinary random opening, which uses up the spare moves."""
    spec = draft.spec
    grown: Draft | None = draft
    if moves < 0:  # No move can be spared even for the shared one, so everyone sees the `place`.
        for person in random.sample(draft.cast.people, spec.people):
            grown = grown and grown.then(Enter(person, draft.cast.rooms[0]))
    while grown and (
        grown.moves < moves or (spec.sets_scene and len(grown.story.scene.objects) < spec.objects)
    ):
        grown = with_random_action(grown, random)
    return grown


def _stage(
    draft: Draft,
    chain: list[str],
    missing: list[str],
    object: str,
    avoid: str | None,
    random: Random,
) -> Draft | None:
    """One move that all of the chain but the missing people see."""
    draft = _aside(draft, random)
    spec, cast, scene = draft.spec, draft.cast, draft.story.scene
    place = scene.place(object)
    room = place.room if place else pick(random, cast.rooms)
    # Later people are thought to see whatever they are present for, so only the first may drift.
    drifts = missing == chain[:1] and "distract" in spec.allowed and random.random() < 0.6
    present = [p for p in chain if p not in missing or drifts]
    present += [p for p in cast.people if p not in chain and random.random() < 0.6]
    actors = [p for p in present if p not in missing]
    containers = [
        container
        for container in cast.containers[object]
        if container not in (avoid, place and place.container)
        and scene.containers.get(container, room) == room
    ]
    if not actors or not containers:
        return None
    walks: list[Action] = []
    for person in random.sample(cast.people, spec.people):
        if person in present and scene.people.get(person) != room:
            walks.append(Enter(person, room))
        elif person not in present and scene.people.get(person) == room:
            elsewhere = pick(random, cast.rooms)
            walks.append(Leave(person) if elsewhere == room else Enter(person, elsewhere))
    move = Move(pick(random, actors), object, pick(random, containers))
    if drifts:
        move = replace(move, distracted=tuple(missing))
    outside = [p for p in cast.people if p not in present]
    if "peek" in spec.allowed and outside and random.random() < _ASIDE_SHARE:
        move = replace(move, peeking=(pick(random, outside),))
    return draft.followed_by([*walks, move])


def _aside(draft: Draft, random: Random) -> Draft:
    """Now and then a tell or a look comes between the moves."""
    spec = draft.spec
    for kind in spec.allowed:
        if kind not in spec.moving and kind not in spec.modifiers:
            is_due = kind in spec.required and kind not in draft.kinds
            if draft.story.scene.people and random.random() < (0.7 if is_due else _ASIDE_SHARE):
                action = propose(draft, kind, random)
                draft = (action and draft.then(action)) or draft
    return draft
