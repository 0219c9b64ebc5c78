"""Building stories whose deepest questions have no shortcut, and cannot be guessed.

A chain's answer is the last move that reaches it. The story is built for up to four chains, which
share all but their last person. The first four moves reach the shared people, and each is the last
to reach one of the chains, so the four have different answers. The later moves then stop reaching
the shared people, one at a time from the last to the first, which gives every shorter chain a
newer answer. Nobody sees a move after having missed one, so nothing is contested.

A move stops at a person because they are away, peek unnoticed, or are noticed to be distracted.
The last two still reach the chain with two of its people swapped, which makes the order matter.
The engine checks the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import pairwise, product
from random import Random

from tomworld.actions import Action, Enter, Leave, Move, Tell
from tomworld.domains.belief.generator.draft import Draft
from tomworld.domains.belief.generator.random_actions import (
    meet_counts,
    propose,
    with_random_action,
)
from tomworld.domains.belief.generator.spec import Spec
from tomworld.domains.belief.questions import certified_questions
from tomworld.seeds import pick
from tomworld.world import Chain

_ASIDE_SHARE = 0.12


class Part(Enum):
    """How a person stands to a move."""

    PRESENT = auto()
    AWAY = auto()
    PEEKING = auto()
    DISTRACTED = auto()
    PHONED = auto()
    """Away, and then told by the last of the shared people, while the first listens in."""


@dataclass
class Staging:
    """One move. Anyone who has no part in it is present."""

    parts: dict[str, Part] = field(default_factory=dict)
    noticed: list[Chain] = field(default_factory=list)

    def cast(self, person: str, part: Part, noticers: Chain = ()) -> None:
        """The last of the noticers notices the person, and each of the others notices the next."""
        self.parts[person] = part
        self.noticed += [(*noticers[start:], person) for start in reversed(range(len(noticers)))]

    def who(self, *parts: Part) -> tuple[str, ...]:
        return tuple(person for person, part in self.parts.items() if part in parts)


@dataclass(frozen=True)
class Plan:
    """The moves that are still to come."""

    object: str
    shared: Chain
    chains: int
    stagings: Sequence[Staging]
    answers: tuple[str | None, ...] = ()
    """Of the chains so far. No later move may go there."""


def build_certified(empty: Draft, random: Random) -> Draft | None:
    started = start_certified(empty, random)
    return started and finish_certified(*started, random)


def start_certified(empty: Draft, random: Random) -> tuple[Draft, Plan] | None:
    spec, cast = empty.spec, empty.cast
    order, object = spec.certify or 1, pick(random, cast.objects)
    people = random.sample(cast.people, spec.people)
    shared, lasts = tuple(people[: order - 1]), people[order - 1 :][: spec.certified_chains]
    if not (stagings := _stagings(spec, shared, lasts, random)):
        return None
    for staging, extra in product(stagings, people[order - 1 + len(lasts) :]):
        staging.cast(extra, Part.AWAY if random.random() < 0.4 else Part.PRESENT)
    if not (draft := _prelude(empty, spec.moves - len(stagings), random)):
        return None
    plan = Plan(object, shared, len(lasts), stagings)
    return (draft, plan) if spec.moves > order else (draft, _after(draft, plan))


def next_move(draft: Draft, plan: Plan, random: Random) -> tuple[Draft, Plan] | None:
    """After the last, the story is finished and checked."""
    longer = _staged(_aside(draft, random), plan, random)
    if longer and len(plan.stagings) == 1:
        longer = meet_counts(longer, random)
        longer = longer if longer and is_certified(longer, plan.chains) else None
    return (longer, _after(longer, plan)) if longer else None


def finish_certified(draft: Draft, plan: Plan, random: Random) -> Draft | None:
    while plan.stagings:
        if not (step := next_move(draft, plan, random)):
            return None
        draft, plan = step
    return draft


def _after(draft: Draft, plan: Plan) -> Plan:
    answers = (*plan.answers, draft.story.view().answer("container", plan.object))
    return replace(plan, stagings=plan.stagings[1:], answers=answers[: plan.chains])


def is_certified(draft: Draft, chains: int = 1) -> bool:
    spec = draft.spec
    if draft.actions_needed:
        return False
    return len(certified_questions(draft.story, spec.certify or 1, spec.order_sensitive)) >= chains


def _stagings(spec: Spec, shared: Chain, lasts: list[str], random: Random) -> list[Staging] | None:
    stagings = [Staging() for _ in range(len(lasts) + len(shared) + 1)]
    # Each shared person in turn, from the last, is where a move stops.
    stops = [pick(random, _stopping(spec, depth)) for depth in range(len(shared))]
    for depth, part in enumerate(stops):
        _stop(stagings[-1 - depth], spec, shared[:depth], shared[depth], part, random)
    # "The latest move that they all perceived" must be right for just one of the chains.
    fair = len(lasts) - 1 if len(_reaching(spec, shared)[1]) == 0 else random.randrange(len(lasts))
    for number, person in enumerate(lasts):
        seen, unseen = _reaching(spec, shared)
        ways = [(a, b) for a in seen + unseen for b in _stopping(spec, len(shared))]
        ways = [way for way in ways if not spec.order_sensitive or _swaps_differ([*stops, way[1]])]
        is_last = number == len(lasts) - 1
        wanted = [
            (a, b)
            for a, b in ways
            if (a in seen and (is_last or b != Part.PEEKING)) == (number == fair)
        ]
        if not (ways := wanted or ways):
            return None
        reach, stop = pick(random, ways)
        stagings[number].cast(person, reach, shared if reach == Part.PEEKING else ())
        _stop(stagings[number + 1], spec, shared, person, stop, random)
        for staging in stagings[number + 2 : len(lasts) + 1]:
            staging.cast(person, Part.AWAY)
        for staging in stagings[: random.randint(0, number)]:  # They may come late.
            staging.cast(person, Part.AWAY)
    return stagings


def _reaching(spec: Spec, before: Chain) -> tuple[list[Part], list[Part]]:
    """The ways to reach a chain's next person: where they learn of the move, and where not."""
    allows = set(spec.allowed).issuperset
    seen = [Part.PRESENT] + [Part.PEEKING] * 2 * allows({"peek", "notice"} if before else {"peek"})
    unseen = [Part.DISTRACTED] * (bool(before) and allows({"distract"}))
    if allows({"info"}) and (len(before) == 1 or (len(before) == 2 and allows({"peek"}))):
        seen.append(Part.PHONED)
    return seen, unseen


def _stopping(spec: Spec, depth: int) -> list[Part]:
    """The ways for a move to reach the first `depth` people of a chain, and not the next."""
    can_peek = "peek" in spec.allowed and depth > 0
    can_drift = "distract" in spec.allowed and (depth == 0 or "notice" in spec.allowed)
    return [Part.AWAY] + [Part.PEEKING] * can_peek + [Part.DISTRACTED] * can_drift


def _stop(
    staging: Staging, spec: Spec, before: Chain, person: str, part: Part, random: Random
) -> None:
    noticers: Chain = ()
    if part == Part.DISTRACTED:
        noticers = before
    elif part == Part.PEEKING and "notice" in spec.allowed:
        # All but the last of them know, in order. If the last notices too, it is out of turn.
        noticers = before[:-1]
        if noticers and random.random() < 0.5:
            noticers = (before[-1], *noticers)
    staging.cast(person, part, noticers)


def _swaps_differ(stops: list[Part]) -> bool:
    """A swap gets a newer answer if its first person is distracted, or its second peeks."""
    return all(a == Part.DISTRACTED or b == Part.PEEKING for a, b in pairwise(stops))


def _prelude(draft: Draft, moves: int, random: Random) -> Draft | None:
    """An ordinary random opening, which uses up the spare moves."""
    spec = draft.spec
    grown: Draft | None = draft
    if moves < 0:  # No move can be spared even for the first, so everyone sees a `place`.
        for person in random.sample(draft.cast.people, spec.people):
            grown = grown and grown.then(Enter(person, draft.cast.rooms[0]))
    while grown and (
        grown.moves < moves or (spec.sets_scene and len(grown.story.scene.objects) < spec.objects)
    ):
        grown = with_random_action(grown, random)
    return grown


def _staged(draft: Draft, plan: Plan, random: Random) -> Draft | None:
    """The comings and goings that a move needs, the move, and any phone call about it."""
    cast, story, scene = draft.cast, draft.story, draft.story.scene
    staging, shared, object = plan.stagings[0], plan.shared, plan.object
    place = scene.place(object)
    room = place.room if place else pick(random, cast.rooms)
    outside = staging.who(Part.AWAY, Part.PEEKING, Part.PHONED)
    actors = [p for p in cast.people if staging.parts.get(p, Part.PRESENT) == Part.PRESENT]
    actors = [p for p in actors if story.view((p,)).place(object) == place] or actors
    free = [
        container
        for container in cast.containers[object]
        if container not in (*plan.answers, place and place.container)
        and scene.containers.get(container, room) == room
    ]
    if not actors or not (free := [c for c in free if c not in cast.open_containers] or free):
        return None
    actions: list[Action] = []
    for person in random.sample(cast.people, len(cast.people)):
        if person not in outside and scene.people.get(person) != room:
            actions.append(Enter(person, room))
        elif person in outside and scene.people.get(person) == room:
            elsewhere = pick(random, cast.rooms)
            actions.append(Leave(person) if elsewhere == room else Enter(person, elsewhere))
    move = Move(
        pick(random, actors),
        object,
        pick(random, free),
        distracted=staging.who(Part.DISTRACTED),
        peeking=staging.who(Part.PEEKING),
        noticed=tuple(staging.noticed),
    )
    actions.append(move)
    for person in staging.who(Part.PHONED):
        actions.append(Tell(shared[-1], object, person, move.container, peeking=shared[:-1]))
    return draft.followed_by(actions)


def _aside(draft: Draft, random: Random) -> Draft:
    """Now and then a tell, a lie or a look comes between the moves."""
    spec = draft.spec
    for kind in spec.allowed if draft.story.scene.objects else ():
        if kind not in spec.moving and kind not in spec.modifiers:
            is_due = kind in spec.required and kind not in draft.kinds
            if random.random() < (0.4 if is_due else _ASIDE_SHARE):
                action = propose(draft, kind, random)
                draft = (action and draft.then(action)) or draft
    return draft
