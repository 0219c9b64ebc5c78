"""A story: a world of actions that can be written down, put into words and recast."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from tomworld.actions.action import Action, Renaming
from tomworld.actions.kinds import kinds_of
from tomworld.actions.parsing import parse_action
from tomworld.english import listed
from tomworld.errors import StoryError
from tomworld.names import refuse_lookalikes, tidy
from tomworld.world import World


class Story(World[Action]):
    """`Story(actions, open_containers)`. It is immutable: `then` returns a longer story."""

    __slots__ = ()

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        actions, opened = data.get("actions"), data.get("open_containers") or []
        if not isinstance(actions, list):
            raise StoryError('a story needs "actions", a list')
        if not isinstance(opened, list) or not all(isinstance(c, str) for c in opened):
            raise StoryError('"open_containers" must be a list of names')
        story = cls(open_containers=tidy(opened, "open_containers"))
        for number, item in enumerate(actions, 1):
            try:
                action = parse_action(item)
            except StoryError as error:
                raise StoryError(f"step {number}: {error}") from None
            story = story.then(action)
        scene = story.scene
        containers = [*scene.containers, *sorted(scene.open_containers)]
        states = [f"{object} {state}" for object, state in scene.states]
        for names in (scene.people, scene.rooms, scene.objects, scene.topics, containers, states):
            refuse_lookalikes(names)
        return story

    def to_dict(self) -> dict[str, Any]:
        return {
            "open_containers": self.open_containers,
            "actions": [action.to_dict() for action in self.actions],
        }

    @property
    def open_containers(self) -> list[str]:
        """Those that the story uses."""
        return sorted(self.scene.open_containers.intersection(self.scene.containers))

    def answer(
        self, chain: Sequence[str], fact: str, subject: str, state: str | None = None
    ) -> str | None:
        """What the chain believes, or None if it has no definite belief. () is reality."""
        people = (chain,) if isinstance(chain, str) else chain
        for person in people:
            if person not in self.scene.people:
                raise StoryError(f"{person} is not in the story")
        return self.view(people).answer(fact, subject, state)

    @property
    def kinds(self) -> frozenset[str]:
        """The kinds of action that it uses, as `--actions` names them."""
        return frozenset(kind for step in self.steps for kind in kinds_of(step))

    @property
    def opening(self) -> str:
        """Says which containers are open. Empty in a story without containers."""
        opened = [f"the {container}" for container in self.open_containers]
        if not opened:
            return "Every container was kept closed." if self.scene.containers else ""
        holds = "was open to view" if len(opened) == 1 else "were open to view"
        text = f"T{listed(opened)[1:]} {holds}, so anyone in the same room could see the contents."
        if len(opened) < len(self.scene.containers):
            text += " Every other container was kept closed."
        return text

    @property
    def sentences(self) -> list[str]:
        """The plain words for each step."""
        return [step.action.told(step.before) for step in self.steps]

    @property
    def text(self) -> str:
        return " ".join([self.opening, *self.sentences]).lstrip()

    def renamed(
        self, renaming: Renaming, states: Mapping[tuple[str, str], str] | None = None
    ) -> Self:
        """`states` is keyed by (object, state), as two objects may share a state's name."""
        containers = renaming.get("container", {})
        return type(self)(
            (action.renamed(renaming, states or {}) for action in self.actions),
            (containers.get(name, name) for name in self.open_containers),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Story) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[type[Self], tuple[list[Action], list[str]]]:
        return type(self), (self.actions, sorted(self.scene.open_containers))

    def __repr__(self) -> str:
        return f"Story({self.actions!r}, open_containers={self.open_containers!r})"

    def _identity(self) -> tuple[object, ...]:
        return *self.open_containers, *self.actions
