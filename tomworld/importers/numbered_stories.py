"""What ToMi and Hi-ToM share: numbered sentences, in which things move between open containers."""

import re

from tomworld.actions import Action, Move, Place, Story
from tomworld.errors import StoryError
from tomworld.importers.published import Published
from tomworld.importers.replay import (
    CONTAINER,
    OBJECT,
    PEOPLE,
    ROOM,
    THING,
    WHO,
    Replay,
    Sentence,
    check_in,
    entering,
    leaving,
    people_in,
    play,
)

LINE = re.compile(r"(\d{1,9})\s+(.+)")
PATTERNS = {
    "place": f"The (?P<object>{THING}) is in {CONTAINER}",
    "enter": f"(?P<people>{PEOPLE}) (?:entered|is in) {ROOM}",
    "leave": f"{WHO} exited {ROOM}",
    "move": f"{WHO} moved {OBJECT} to {CONTAINER}",
}


def replay_in_rooms(published: Published, sentences: list[Sentence]) -> Replay:
    """The text names no container's room, so the caller adds it to each sentence's names."""
    containers = _containers(sentences, {row.query.subject for row in published.rows if row.query})

    def actions_for(sentence: Sentence, story: Story) -> list[Action]:
        names = sentence.names
        if sentence.kind == "aside":
            return []
        if sentence.kind == "enter":
            people = dict.fromkeys(people_in(names["people"]))
            return [a for person in people for a in entering(person, names["room"], story)]
        if sentence.kind == "leave":
            return leaving(names["person"], names["room"], story)
        if "room" not in names:
            raise StoryError(f"nothing says which room the {names['container']} is in")
        container = containers[names["container"], names["room"]]
        if sentence.kind == "move":
            return _moving(names["person"], names["object"], container, story)
        return [Place(names["object"], names["room"], container)]

    labels = {name: published_name for (published_name, _), name in containers.items()}
    return play(sentences, actions_for, labels)._replace(labels=labels)


def _containers(sentences: list[Sentence], asked: set[str]) -> dict[tuple[str, str], str]:
    """The engine's name for each (container, room), as one name may stand in two rooms.

    A container that holds an object which is asked about keeps its name, to match the labels.
    """
    uses = [s.names for s in sentences if {"container", "room"} <= s.names.keys()]
    owners: dict[str, str] = {}
    names = {}
    for use in sorted(uses, key=lambda use: use["object"] not in asked):
        container, room = use["container"], use["room"]
        is_owner = owners.setdefault(container, room) == room
        names[container, room] = container if is_owner else f"{container} ({room})"
    return names


def _moving(person: str, object: str, container: str, story: Story) -> list[Action]:
    """A move to where the object already is only shows it there."""
    place = story.scene.place(object)
    if place and place.container == container:
        check_in(person, place.room, story)
        return [Place(object, place.room, container)]
    return [Move(person, object, container)]
