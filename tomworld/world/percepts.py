"""What an action lets people learn."""

from typing import NamedTuple, Protocol

from tomworld.world.view import Belief, Place, View


class Percept(Protocol):
    def teach(self, view: View) -> None: ...


class Shown(NamedTuple):
    """An object is seen where it is, with its visible states."""

    object: str
    belief: Belief
    states: frozenset[tuple[str, str]]

    def teach(self, view: View) -> None:
        old, new = view.objects.get(self.object), self.belief
        if old is None or old.source != new.source:
            view.objects[self.object] = new.replacing(old)
            view.sightings |= {(self.object, new.place)}
        if self.states:
            view.states |= self.states


class Gone(NamedTuple):
    """An object has gone, and nobody saw where to."""

    object: str

    def teach(self, view: View) -> None:
        view.objects.pop(self.object, None)


class Opened(NamedTuple):
    """A container is seen to hold these objects and no others."""

    container: str
    contents: tuple[str, ...]

    def teach(self, view: View) -> None:
        for object, belief in list(view.objects.items()):
            if belief.place.container == self.container and object not in self.contents:
                del view.objects[object]


class Claimed(NamedTuple):
    """An object is said to be somewhere."""

    object: str
    belief: Belief

    def teach(self, view: View) -> None:
        old, new = view.objects.get(self.object), self.belief
        if old and not new.place.exact and old.place.room == new.place.room:
            return
        view.objects[self.object] = new.replacing(old)


class Stated(NamedTuple):
    """An object is seen to get a state, or said to have it."""

    object: str
    state: str

    def teach(self, view: View) -> None:
        view.states |= {(self.object, self.state)}


class Heard(NamedTuple):
    topic: str

    def teach(self, view: View) -> None:
        view.topics |= {self.topic}


class Present(NamedTuple):
    """Exactly these people are in a room."""

    room: str
    people: frozenset[str]

    def teach(self, view: View) -> None:
        room, people = self
        believed = view.people
        for person in believed.keys() - people:
            if believed[person] == room:
                del believed[person]
        for person in people:
            believed[person] = room


class InSight(NamedTuple):
    """Exactly these objects are in plain sight in a room."""

    room: str
    shown: tuple[Shown, ...]
    open_containers: frozenset[str]

    def teach(self, view: View) -> None:
        for object, belief in list(view.objects.items()):
            place = belief.place
            expected = place.room == self.room and in_plain_sight(place, self.open_containers)
            if expected and all(shown.object != object for shown in self.shown):
                del view.objects[object]
        for shown in self.shown:
            shown.teach(view)


def in_plain_sight(place: Place, open_containers: frozenset[str]) -> bool:
    return place.exact and (place.container is None or place.container in open_containers)
