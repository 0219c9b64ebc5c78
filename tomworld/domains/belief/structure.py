"""When two stories count as one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from itertools import starmap

from tomworld.actions import Action, Enter, Leave, Story
from tomworld.domains.belief.facts import facts_in
from tomworld.domains.belief.questions import certified_questions
from tomworld.errors import StoryError
from tomworld.seeds import digest
from tomworld.world import Chain, chains

_PEOPLE = ("person", "to", "distracted", "peeking")


def structure_of(story: Story) -> str:
    """The same for two stories exactly when they differ only in cast."""
    names = _Numbering()
    actions = [names.describe(action, people=True) for action in story.actions]
    return digest(actions, sorted(names.of("container", c) for c in story.open_containers))


def outline_of(story: Story, max_order: int = 2, certify: int | None = None) -> str:
    """The same for stories that differ only in cast, or in actions that affect no answer.

    The order in which people come and go between two deeds is ignored too, unless it shows in
    an answer.
    """
    asked = chains(list(story.scene.people), max_order)
    if certify:
        asked += [question.chain for question in certified_questions(story, certify)]
    facts = [(fact.name, fact.subject, fact.state) for fact in facts_in(story)]

    wanted = [(chain, [story.view(chain).answer(*m) for m in facts]) for chain in asked]

    def is_same(other: Story) -> bool:
        return all(
            list(starmap(other.view(chain).answer, facts)) == answers for chain, answers in wanted
        )

    core = _without_idle_actions(story, is_same)
    deeds = [step for step in core.steps if not isinstance(step.action, Enter | Leave)]
    names = _Numbering()
    events = [names.describe(step.action, people=False) for step in deeds]
    for person in sorted(story.scene.people, key=lambda person: _part_of(person, deeds)):
        names.of("person", person)
    parts = sorted(_part_of(person, deeds) for person in story.scene.people)
    opened = sorted(names.of("container", container) for container in core.open_containers)
    return digest(events, parts, opened, _beliefs(core, asked, names))


def _without_idle_actions(story: Story, is_same: Callable[[Story], bool]) -> Story:
    """Goes backwards, round and round, until every step has been found to matter."""
    steps, actions = story.steps, story.actions
    index, needed = len(steps), 0
    while needed < len(steps):
        index = (index - 1) % len(steps)
        if shorter := _without(steps[index], actions[index + 1 :], is_same):
            story, steps, actions, needed = shorter, shorter.steps, shorter.actions, 0
        else:
            needed += 1
    return story


def _without(step: Story, rest: list[Action], is_same: Callable[[Story], bool]) -> Story | None:
    """The story less that step, or less a trip that starts with it, if no answer changes."""
    endings = [rest]
    if isinstance(action := step.action, Enter | Leave):
        walks = [i for i, later in enumerate(rest) if _is_walk_of(later, action.person)]
        endings += [rest[:i] + rest[i + 1 :] for i in walks[:1]]
    for ending in endings:
        with suppress(StoryError):
            if is_same(shorter := reduce(Story.then, ending, step.before)):
                return shorter
    return None


def _is_walk_of(action: Action, person: str) -> bool:
    return isinstance(action, Enter | Leave) and action.person == person


def _part_of(person: str, deeds: Sequence[Story]) -> list[tuple[object, ...]]:
    return [
        (
            getattr(step.action, "person", None) == person,
            person in step.events[0].audience,
            person in step.events[0].perceivers,
            *sorted(len(path) for path in step.events[0].noticed if path[0] == person),
        )
        for step in deeds
    ]


def _beliefs(story: Story, asked: Sequence[Chain], names: "_Numbering") -> object:
    """Where each chain has the objects, which sight on entering a room can change."""
    return sorted(
        (
            [names.of("person", person) for person in chain],
            names.of("object", object),
            belief.place.exact,
            names.of("room", belief.place.room),
            names.of("container", belief.place.container) if belief.place.container else -1,
        )
        for chain in asked
        for object, belief in story.view(chain).objects.items()
    )


class _Numbering:
    """Replaces each name by the order in which it first came up among its category."""

    def __init__(self) -> None:
        self._numbers: dict[str, dict[object, int]] = {}

    def of(self, category: str, name: object) -> int:
        numbers = self._numbers.setdefault(category, {})
        return numbers.setdefault(name, len(numbers))

    def describe(self, action: Action, *, people: bool) -> list[object]:
        fields = action.to_dict()
        described: list[object] = []
        for field, value in fields.items():
            if field in _PEOPLE:
                named = value if isinstance(value, list) else [value]
                value = sorted(self.of("person", name) for name in named) if people else None
            elif field == "noticed":
                value = (
                    sorted([self.of("person", p) for p in path] for path in value)
                    if people
                    else None
                )
            elif field == "state":
                value = self.of(field, (fields.get("object"), value))
            elif field in ("room", "object", "container", "topic"):
                value = self.of(field, value)
            described += field, value
        return described
