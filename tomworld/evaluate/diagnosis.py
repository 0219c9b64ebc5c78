"""What the engine can say about a question, and about a wrong answer to it."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import combinations, pairwise
from typing import NamedTuple

from tomworld.actions import Story
from tomworld.puzzles.question import YES_NO, Question
from tomworld.world import Chain, collapse

FACTS = ("container", "room", "whereabouts", "state", "topic")


class Match(StrEnum):
    """Whose view a wrong answer matches. The first that applies is taken."""

    REALITY = "reality"
    SHORTER_CHAIN = "a shorter chain"
    EARLIER_MOMENT = "an earlier moment"
    NONE = "none"
    UNKNOWN = "unknown"
    """The engine cannot replay the story, or does not know what is asked."""


class Diagnosis(NamedTuple):
    match: Match
    chain: Chain = ()
    step: int | None = None


def diagnose(story: Story | None, question: Question, choice: str) -> Diagnosis:
    fact = _fact_of(story, question) if story else None
    if story is None or fact is None:
        return Diagnosis(Match.UNKNOWN)
    chain = collapse(question.chain)

    def agrees(moment: Story, viewer: Chain) -> bool:
        answer = moment.view(viewer).answer(fact, question.subject, question.state)
        return as_option(question, answer) == choice

    if agrees(story, ()):
        return Diagnosis(Match.REALITY)
    for shorter in _shorter(chain):
        if agrees(story, shorter):
            return Diagnosis(Match.SHORTER_CHAIN, shorter)
    for viewer in dict.fromkeys([chain, ()]):
        if held := [step.length for step in story.steps[:-1] if agrees(step, viewer)]:
            return Diagnosis(Match.EARLIER_MOMENT, viewer, held[-1])
    return Diagnosis(Match.NONE)


def as_option(question: Question, answer: str | None) -> str | None:
    """The engine's answer in the question's words. An imported set may have its own yes and no."""
    if answer in YES_NO and answer not in question.options and len(question.options) == 2:
        return question.options[YES_NO.index(answer)]
    return answer


def belief_changes(story: Story | None, question: Question) -> int | None:
    """The number of steps that changed the chain's answer. Its first answer counts as one."""
    if story is None or not question.chain or question.fact not in FACTS:
        return None
    matter = question.fact, question.subject, question.state
    answers = [step.view(question.chain).answer(*matter) for step in (story.at(0), *story.steps)]
    return sum(old != new for old, new in pairwise(answers))


def _fact_of(story: Story, question: Question) -> str | None:
    """A memory of an object's place is compared with that place at other times."""
    if question.fact in FACTS:
        return question.fact
    if question.fact == "memory" and question.subject in story.scene.objects:
        if question.answer in story.scene.containers:
            return "container"
        if question.answer in story.scene.rooms:
            return "room"
    return None


def _shorter(chain: Chain) -> Iterator[Chain]:
    """Every chain made by dropping some of its people, longest first."""
    for size in range(len(chain) - 1, 0, -1):
        yield from map(collapse, combinations(chain, size))
