"""The questions that a generated story is asked: fair ones, and with `balance` only some."""

from collections.abc import Sequence
from dataclasses import replace

from tomworld.actions import Story
from tomworld.domains.belief.generator.spec import Spec
from tomworld.domains.belief.questions import all_questions, certified_questions, question_about
from tomworld.domains.belief.questions.balanced import one_true_belief, paired
from tomworld.puzzles.question import Question


def questions_of(story: Story, spec: Spec, like: Sequence[Question] = ()) -> list[Question]:
    """A twin is asked the questions that `like` holds, where it can be."""
    order = spec.certify or 0
    max_order = 0 if order and spec.balance else spec.max_order
    questions = all_questions(story, max_order, spec.facts, fair=True)
    if order:
        certified = _same_as(story, like, order) or certified_questions(
            story, order, spec.order_sensitive
        )
        taken = {question.question for question in certified}
        others = [q for q in questions if not (q.is_certified and q.order == order)]
        beliefs = [*(q for q in others if q.chain and q.question not in taken), *certified]
    elif spec.balance:
        # Where the twins answer alike, nothing tells them apart.
        answers = {question.question: question.answer for question in like}
        differing = [q.question for q in questions if answers.get(q.question, q.answer) != q.answer]
        beliefs = paired(story, questions, differing) or one_true_belief(story, questions)
    else:
        return questions
    controls = [question for question in questions if not question.chain]
    if spec.balance:
        subjects = {(question.fact, question.subject) for question in beliefs}
        controls = sorted(controls, key=lambda q: (q.fact, q.subject) not in subjects)[:1]
    return controls + beliefs


def pairs_of(story: Story, spec: Spec) -> list[Question]:
    return paired(story, all_questions(story, spec.max_order, spec.beliefs, fair=True))


def misleads_nobody(story: Story, spec: Spec) -> bool:
    beliefs = [q for q in all_questions(story, spec.max_order, spec.beliefs, fair=False) if q.chain]
    return bool(beliefs) and not any(q.false_belief or q.contested for q in beliefs)


def _same_as(story: Story, like: Sequence[Question], order: int) -> list[Question]:
    """The certified questions of a twin, if they can all be asked here with the same options."""
    found = []
    for theirs in (q for q in like if q.is_certified and q.order == order):
        ours = question_about(story, theirs.chain, theirs.fact, theirs.subject, fair=True)
        if ours is None or ours.answer not in theirs.options:
            return []
        found.append(replace(ours, options=theirs.options))
    return found
