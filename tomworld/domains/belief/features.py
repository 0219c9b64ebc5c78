"""A question described by the events that its answer comes from, and those that it must ignore.

Each feature is a clause in plain words, which names no member of the cast. A search learns which
of them go with a model's errors, and a diagnosis quotes them.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from tomworld.actions import Chat, Enter, Leave, Move, Story, Tell
from tomworld.actions.talking import is_by_phone
from tomworld.domains.belief.facts import ContainerFact, Fact, KnowsFact, fact_of
from tomworld.puzzles.question import YES_NO, Question
from tomworld.world import Chain

_ANYONE = "someone asked about"


class Grounds(NamedTuple):
    """The steps that bear on one answer. Each is the story just after that step."""

    changes: list[Story]
    """Those that changed the chain's belief. The answer comes from the last."""
    ignored: list[Story]
    """Later ones about the same fact, which did not reach the chain."""
    repeated: list[Story]
    """Later ones that reached it, and left the belief as it was."""
    missed: list[Story]
    """Earlier ones that did not reach it."""


def grounds_of(story: Story, chain: Chain, fact: Fact) -> Grounds:
    fact = ContainerFact(fact.subject) if type(fact) is KnowsFact else fact
    grounds, held = Grounds([], [], [], []), None
    for step in story.steps:
        is_about = fact.is_concerned(step)
        if (is_about or fact.can_be_seen(step)) and (now := fact.held(step.view(chain))) != held:
            held = now
            grounds.changes.append(step)
            grounds.missed.extend(grounds.ignored)
            del grounds.ignored[:], grounds.repeated[:]
        elif is_about:
            (grounds.repeated if _teaches(step, chain) else grounds.ignored).append(step)
    return grounds


def source_of(story: Story, chain: Chain, fact: Fact) -> Story:
    """The last of the grounds' changes, without the cost of finding the rest."""
    for step in reversed(story.steps):
        is_told = chain[0] in step.events[0].perceivers and fact.is_concerned(step)
        if (is_told or fact.can_be_seen(step)) and (
            fact.held(step.view(chain)) != fact.held(step.before.view(chain))
        ):
            return step
    raise ValueError(f"{chain[0]} never learns about the {fact.subject}")


def event_groups(story: Story, question: Question) -> dict[str, list[str]]:
    """The few broad groups by which an evaluation breaks its errors down."""
    if not question.chain or not (fact := fact_of(question)):
        return {}
    chain, grounds = question.chain, grounds_of(story, question.chain, fact)
    return {
        "answer_from": [kinds_in_words(step, chain)[-1] for step in grounds.changes[-1:]],
        "ignored": sorted({f"someone {_obstacle(step, chain)[1]}" for step in grounds.ignored}),
    }


def features_of(story: Story, question: Question) -> frozenset[str]:
    if not question.chain or not (fact := fact_of(question)):
        return frozenset()
    chain, grounds = question.chain, grounds_of(story, question.chain, fact)
    found = [*_of_question(story, question, fact), *_of_size(story, grounds)]
    if grounds.changes:
        found += _of_source(story, chain, grounds)
    for step in grounds.ignored:
        found += _of_ignored(step, chain)
    found += [
        f"{kind} repeats the answer" for step in grounds.repeated for kind in kinds_in_words(step)
    ]
    found += [
        f"{kind} was missed earlier" for step in grounds.missed for kind in kinds_in_words(step)
    ]
    return frozenset(found)


def _of_question(story: Story, question: Question, fact: Fact) -> Iterator[str]:
    chain = question.chain
    yield f"the question is about {fact.about}"
    yield f"the belief is {'false' if question.false_belief else 'true'}"
    yield f"the question is of order {len(chain)}"
    yield from (f"the question is of order {order} or more" for order in range(2, len(chain) + 1))
    if question.options == YES_NO:
        yield f"the answer is {question.answer}"
    if len(set(chain)) < len(chain):
        yield "the question names one person twice"
    for role, person in (("first", chain[0]), ("last", chain[-1])) if len(chain) > 1 else ():
        if fact.answer(story, (person,)) != question.answer:
            yield f"the {role} person's own belief differs"


def _of_size(story: Story, grounds: Grounds) -> Iterator[str]:
    scene = story.scene
    since = story.length - grounds.changes[-1].length if grounds.changes else 0
    counts = {
        "the story has {} or more people": (len(scene.people), (4, 5, 7)),
        "the story has {} or more objects": (len(scene.objects), (2, 3)),
        "the story has {} or more rooms": (len(scene.rooms), (2, 3)),
        "the story has {} or more steps": (story.length, (12, 20, 35)),
        "the belief changes {} or more times": (len(grounds.changes), (2, 3, 4)),
        "{} or more later events must be ignored": (len(grounds.ignored), (1, 2, 3)),
        "{} or more steps follow the deciding event": (since, (1, 4, 8, 16)),
    }
    for clause, (count, thresholds) in counts.items():
        yield from (clause.format(least) for least in thresholds if count >= least)


def _of_source(story: Story, chain: Chain, grounds: Grounds) -> Iterator[str]:
    *earlier, source = grounds.changes
    kinds, event, later = (
        kinds_in_words(source, chain),
        source.events[0],
        story.steps[source.length :],
    )
    yield from (f"the answer comes from {kind}" for kind in kinds)
    for kind, old in product(kinds, kinds_in_words(earlier[-1], chain) if earlier else ()):
        yield f"the answer comes from {kind} that overrides {old}"
    if any(step.action.to_dict().get("container") == _container(source) for step in earlier):
        yield "the belief returns to an earlier one"
    for role, person in _roles(chain):
        part = part_in(source, person)
        yield from (f"the answer comes from {k} where {role} {part}" for k in ("an event", *kinds))
        for walk in {_walk(step) for step in later if _is_walk_of(step, person)}:
            yield f"{role} {walk} after the deciding event"
            yield from (f"{role} {walk} after {kind} gives the answer" for kind in kinds)
        if _is_walk_of(source.before, person):
            yield f"{role} {_walk(source.before)} just before the deciding event"
    actor = getattr(source.action, "person", None)
    for walk in {_walk(step) for step in later if actor not in chain and _is_walk_of(step, actor)}:
        yield f"whoever caused the deciding event {walk} afterwards"
    for person in (event.audience ^ event.perceivers).difference(chain):
        yield f"a bystander {part_in(source, person)} at the deciding event"
    if event.noticed:
        yield "something is noticed at the deciding event"
    for when, steps in (
        ("follows", later[:1]),
        ("comes before", [source.before][: source.length - 1]),
    ):
        yield from (
            f"{kind} directly {when} the deciding event"
            for s in steps
            for kind in kinds_in_words(s)
        )


def _of_ignored(step: Story, chain: Chain) -> Iterator[str]:
    blocked, obstacle = _obstacle(step, chain)
    for kind in ("an event", *kinds_in_words(step)):
        ignored = f"{kind} that comes later must be ignored"
        yield from [ignored] * (kind != "an event")
        for role, person in _roles(chain):
            if person == blocked:
                yield f"{ignored} because {role} {obstacle}"
            elif person in step.events[0].perceivers and role != _ANYONE:
                yield f"{ignored} though {role} {part_in(step, person)}"
        if step.events[0].noticed:
            yield f"{ignored} though something is noticed at it"


def _roles(chain: Chain) -> Iterator[tuple[str, str]]:
    for place, person in enumerate(chain):
        role = "the first" if place == 0 else "the last" if place == len(chain) - 1 else "a middle"
        yield from ((f"{role} person", person), (_ANYONE, person))


def kinds_in_words(step: Story, chain: Chain = ()) -> list[str]:
    """Words for what happens, from the broadest. A chain that it does not reach learns by sight."""
    action, before = step.action, step.before
    if chain and not _teaches(step, chain):
        return ["what is in plain sight"]
    if isinstance(action, Enter | Leave):
        return ["an arrival" if isinstance(action, Enter) else "a departure"]
    if isinstance(action, Chat | Tell):
        way = "a private word" if action.to else "an announcement"
        kinds = ["talk", "a phone call" if is_by_phone(action, before) else way]
        return kinds + ["a lie"] * (isinstance(action, Tell) and action.is_lie(before))
    if isinstance(action, Move) and action.object not in before.scene.objects:
        return ["a move", "the object's first placing"]
    return [f"a {action.name}"]


def part_in(step: Story, person: str) -> str:
    event = step.events[0]
    if person == getattr(step.action, "person", None):
        return "is the one who acts"
    if person in event.audience:
        return "is a witness" if person in event.perceivers else "is distracted"
    if person in event.perceivers:
        return "peeks or listens in"
    room = step.before.scene.people.get(person)
    is_near = room and room == step.before.scene.people.get(getattr(step.action, "person", ""))
    return "is there but not spoken to" if is_near else "is away"


def _obstacle(step: Story, chain: Chain) -> tuple[str, str]:
    """The first person of the chain whom the step does not reach, and why."""
    for size, person in enumerate(chain, 1):
        if not step.events[0].reaches(chain[:size]):
            return person, part_in(step, person)
    return chain[0], "is the one who says it"


def _teaches(step: Story, chain: Chain) -> bool:
    event = step.events[0]
    return event.reaches(chain) and chain != (event.speaker,)


def _is_walk_of(step: Story, person: str | None) -> bool:
    if not step.length or person is None:
        return False
    return step.scene.people.get(person) != step.before.scene.people.get(person)


def _walk(step: Story) -> str:
    person = getattr(step.action, "person", "")
    if (room := step.scene.people[person]) is None:
        return "leaves"
    was_there = any(earlier.scene.people.get(person) == room for earlier in step.before.steps)
    return "comes back into a room" if was_there else "enters a room"


def _container(step: Story) -> object:
    return getattr(step.action, "container", None) or step
