"""Fair stories that are one edit from a given one, whatever the requirements were."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from tomworld.actions import Action, Enter, Leave, Noticeable, Story
from tomworld.actions.kinds import kinds_of
from tomworld.domains.belief.generator.draft import is_fair_step
from tomworld.domains.belief.generator.spec import Spec
from tomworld.errors import StoryError


def neighbours(story: Story, spec: Spec) -> Iterator[Story]:
    """Those that leave something out come first."""
    for actions in (*_shorter(story), *_rearranged(story)):
        with suppress(StoryError):
            other = Story(actions, story.open_containers)
            if other.length and other != story and all(_suits(step, spec) for step in other.steps):
                yield other


def _suits(step: Story, spec: Spec) -> bool:
    """An edit can turn an honest claim into a lie, which the rules may not provide for."""
    return is_fair_step(step) and ("lie" in spec.allowed or "lie" not in kinds_of(step))


def _shorter(story: Story) -> Iterator[list[Action]]:
    actions = story.actions
    for name in (*story.scene.people, *story.scene.objects):
        yield [action for action in actions if name not in action.to_dict().values()]
    for index, action in enumerate(actions):
        before, after = actions[:index], actions[index + 1 :]
        yield before + after
        if isinstance(action, Enter | Leave):  # A whole trip.
            for back in [
                a for a in after if isinstance(a, Enter | Leave) and a.person == action.person
            ][:1]:
                yield before + [later for later in after if later is not back]
        if isinstance(action, Noticeable) and (action.distracted or action.peeking):
            for simpler in (
                replace(action, noticed=action.noticed[:-1]),
                replace(action, distracted=action.distracted[1:]),
                replace(action, peeking=action.peeking[1:]),
            ):
                yield [*before, simpler, *after]


def _rearranged(story: Story) -> Iterator[list[Action]]:
    actions = story.actions
    for index, step in enumerate(story.steps):
        action, rest = step.action, actions[:index] + actions[index + 1 :]
        for place in range(max(index - 3, 0), min(index + 4, len(actions))):
            yield [*rest[:place], action, *rest[place:]]
        for person, room in step.before.scene.people.items():
            walks = [Leave(person)] if room else [Enter(person, r) for r in step.before.scene.rooms]
            yield from ([*actions[:index], walk, *actions[index:]] for walk in walks)
