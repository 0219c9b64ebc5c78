"""Questions about what happened earlier. Each points at exactly one moment."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tomworld.actions import Carry, Move, Story
from tomworld.english import inside
from tomworld.puzzles.question import YES_NO, Question


def memory_questions(
    story: Story, containers: tuple[str, ...], rooms: tuple[str, ...]
) -> list[Question]:
    steps = story.steps
    deeds = [(getattr(step.action, "person", ""), step.action.deed()) for step in steps]
    counts = Counter(deeds)
    places = [
        Question(text, answer, options, (), "memory", object)
        for step, deed in zip(steps, deeds, strict=True)
        for text, answer, options, object in _places(step, counts[deed] == 1, containers, rooms)
        if answer is not None and len(options) > 1
    ]
    return places + _last_deed(deeds, counts, list(story.scene.people))


def _places(
    step: Story, is_unique: bool, containers: tuple[str, ...], rooms: tuple[str, ...]
) -> Iterator[tuple[str, str | None, tuple[str, ...], str]]:
    before, after, action = step.before.scene.objects, step.scene.objects, step.action
    if before is after:
        return
    for object, (place, *_) in after.items():
        if object not in before:
            first = f"was the {object} when it first came into the story?"
            if place.container:
                first = f"was the {object} first put?"
                yield f"In which container {first}", place.container, containers, object
            yield f"In which room {first}", place.room, rooms, object
    if is_unique and isinstance(action, Move | Carry) and action.object in before:
        place, was = before[action.object].place, f"was the {action.object} just before"
        if isinstance(action, Move):
            moment = f"{action.person} put it {inside(action.container)}"
        else:
            moment = f"{action.person} carried it to the {action.room}"
            yield f"In which room {was} {moment}?", place.room, rooms, action.object
        yield f"In which container {was} {moment}?", place.container, containers, action.object


def _last_deed(
    deeds: Sequence[tuple[str, str | None]],
    counts: Counter[tuple[str, str | None]],
    people: Sequence[str],
) -> list[Question]:
    """One yes and one no, about the last thing that someone did just once."""
    for actor, deed in reversed(deeds):
        if deed and counts[actor, deed] == 1:
            asked = [(actor, "yes"), *[(p, "no") for p in people if (p, deed) not in counts][:1]]
            return [
                Question(f"Did {person} {deed} at any point?", answer, YES_NO, (), "memory", person)
                for person, answer in asked
            ]
    return []
