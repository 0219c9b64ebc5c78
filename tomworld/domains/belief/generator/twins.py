"""Pairs of stories that differ in one perception, and so in an answer."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from tomworld.actions import Action, Enter, Leave, Noticeable, Story
from tomworld.domains.belief.generator.draft import Draft
from tomworld.domains.belief.generator.stories import questions_of
from tomworld.puzzles.question import Question


def find_twin(draft: Draft, accepts: Callable[[Draft], bool], random: Random) -> Draft | None:
    """A story that meets the same counts, in which one person perceives one action differently."""
    variants = list(_variants(draft))
    random.shuffle(variants)
    questions = questions_of(draft.story, draft.spec)
    if order := draft.spec.certify:
        questions = [q for q in questions if q.is_certified and q.order == order]
    for actions in variants:
        twin = Draft.empty(draft.spec, draft.cast).followed_by(actions)
        if (
            twin
            and accepts(twin)
            and _differences(draft.story, twin.story) == 1
            and differing(questions, questions_of(twin.story, twin.spec, like=questions))
        ):
            return twin
    return None


def differing(questions: list[Question], others: list[Question]) -> list[str]:
    """The belief questions that both stories are asked, and that they answer differently."""
    answers = {question.question: question.answer for question in others}
    return [
        q.question for q in questions if q.chain and answers.get(q.question, q.answer) != q.answer
    ]


def _variants(draft: Draft) -> Iterator[list[Action]]:
    actions = draft.story.actions
    for index, action in enumerate(actions):
        rest = actions[:index] + actions[index + 1 :]
        if isinstance(action, Enter | Leave):  # The person comes or goes at another time.
            yield from ([*rest[:i], action, *rest[i:]] for i in range(len(actions)) if i != index)
        elif isinstance(action, Noticeable):
            for kind in draft.spec.modifiers:
                for person in draft.cast.people:
                    yield [*rest[:index], _toggled(action, kind, person), *rest[index:]]


def _toggled(action: Noticeable, kind: str, person: str) -> Noticeable:
    field = "peeking" if kind == "peek" else "distracted"
    people = getattr(action, field)
    others = tuple(p for p in people if p != person)
    return replace(action, **{field: others if person in people else (*people, person)})


def _differences(story: Story, twin: Story) -> int:
    ours, theirs = (
        [s.events[0].perceivers for s in one.steps if not isinstance(s.action, Enter | Leave)]
        for one in (story, twin)
    )
    return sum(len(a ^ b) for a, b in zip(ours, theirs, strict=True))
