"""Pairs of stories that differ in one perception, and so in an answer."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from tomworld.actions import Action, Enter, Leave, Noticeable, Story
from tomworld.domains.belief.generator.draft import Draft
from tomworld.domains.belief.questions.generated import questions_of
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
            and differing(questions, theirs := questions_of(twin.story, twin.spec, like=questions))
            and (not twin.spec.balance or any(question.false_belief for question in theirs))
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
            for changed in _one_secret_apart(action, draft):
                yield [*rest[:index], changed, *rest[index:]]


def _one_secret_apart(action: Noticeable, draft: Draft) -> Iterator[Noticeable]:
    """Some of them are not allowed, which the engine finds out."""
    secrets = [*((person,) for person in action.distracted + action.peeking), *action.noticed]
    for kind in draft.spec.modifiers:
        for person in draft.cast.people:
            if kind == "notice":
                yield from (_toggled(action, "noticed", (person, *path)) for path in secrets)
            else:
                yield _toggled(action, "peeking" if kind == "peek" else "distracted", person)


def _toggled(action: Noticeable, field: str, item: object) -> Noticeable:
    items = getattr(action, field)
    others = tuple(other for other in items if other != item)
    return replace(action, **{field: others if item in items else (*items, item)})


def _differences(story: Story, twin: Story) -> int:
    ours, theirs = (
        [
            s.events[0].perceivers | set(s.events[0].noticed)
            for s in one.steps
            if not isinstance(s.action, Enter | Leave)
        ]
        for one in (story, twin)
    )
    return sum(len(a ^ b) for a, b in zip(ours, theirs, strict=True))
