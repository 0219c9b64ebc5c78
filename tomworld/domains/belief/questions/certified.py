"""The certified questions of a story, offered so that no blind guess beats chance."""

from collections.abc import Iterator
from dataclasses import replace

from tomworld.actions import Story
from tomworld.domains.belief.facts import facts_in
from tomworld.domains.belief.questions.builder import LazyAnswers, questions_on
from tomworld.domains.belief.questions.certificates import (
    effective_order,
    is_order_sensitive,
    is_shortcut_free,
)
from tomworld.puzzles.question import Question
from tomworld.world import Chain

MOST_OPTIONS = 4


def certified_questions(story: Story, order: int, order_sensitive: bool = False) -> list[Question]:
    """The largest set of certified questions that differ in their last person and in their answer.

    Their answers are their options. Each option is then right exactly once, so a guesser that
    ignores who is asked about is at chance, whatever else it looks at. A lone question keeps all
    the story's containers.
    """
    best: list[Question] = []
    for found in _sets(story, order, order_sensitive):
        best = max(best, found[:MOST_OPTIONS], key=len)
        if len(best) == MOST_OPTIONS:
            break
    options = tuple(sorted(question.answer for question in best))
    return [replace(question, options=options) for question in best] if len(best) > 1 else best


def _sets(story: Story, order: int, order_sensitive: bool) -> Iterator[list[Question]]:
    for fact in facts_in(story, ["container"]):
        answers = LazyAnswers(story, fact)
        for prefix in _deep_chains(story, fact.subject, (), order - 1):
            deep = [
                chain
                for chain in _deep_chains(story, fact.subject, prefix, 1)
                if is_shortcut_free(answers, chain)
                and (not order_sensitive or is_order_sensitive(answers, chain))
            ]
            if deep:
                yield list(
                    {q.answer: q for q in questions_on(story, fact, deep, fair=True)}.values()
                )


def _deep_chains(story: Story, object: str, start: Chain, more: int) -> Iterator[Chain]:
    """The chains of `more` further people in which each prefix rests on an action of its own.

    Newer beliefs come first, as they leave more of the story for the deeper ones.
    """
    if not more:
        yield start
        return
    longer = [(*start, person) for person in story.scene.people if person not in start]
    known = [(c, belief.source) for c in longer if (belief := story.view(c).objects.get(object))]
    for chain, _ in sorted(known, key=lambda pair: -pair[1]):
        if effective_order(story, chain, object) == len(chain):
            yield from _deep_chains(story, object, chain, more - 1)
