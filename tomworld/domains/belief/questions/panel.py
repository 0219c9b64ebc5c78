"""The questions on which a story is scored. They follow from its structure, not from a model."""

from collections import defaultdict
from itertools import zip_longest

from tomworld.actions import Story
from tomworld.domains.belief.generator.spec import Spec
from tomworld.domains.belief.questions import all_questions, ask, certified_questions
from tomworld.puzzles.panel import FULL_PANEL, Panel, rotated
from tomworld.puzzles.question import Question

_MOST_NESTED = 4
_MOST_PEOPLE = 8


def panel_for(story: Story, spec: Spec) -> Panel:
    questions = all_questions(story, 0 if spec.certify else spec.max_order, spec.beliefs, fair=True)
    beliefs = [q for q in questions if q.chain]
    # The story's length varies the choice between stories, and survives recasting.
    if spec.certify:
        chosen = certified_questions(story, spec.certify, spec.order_sensitive)
    elif spec.max_order == 1:
        chosen = _everyone(beliefs, story.length)
    else:
        chosen = _balanced(beliefs, story.length)
    # One certified question is asked with its options in three orders, to make up a full panel.
    turns = -(-3 // len(chosen)) if spec.certify and chosen else 1
    return Panel.of(chosen, _control(story, questions, chosen), turns)


def _everyone(beliefs: list[Question], turn: int) -> list[Question]:
    """Everyone's belief on the fact that most divides them, and on more if that is too few."""
    facts: dict[object, list[Question]] = defaultdict(list)
    for question in beliefs:
        facts[_fact(question)].append(question)
    chosen: list[Question] = []
    for group in sorted(rotated(list(facts.values()), turn), key=_agreement):
        if len(chosen) * 2 < FULL_PANEL:
            chosen += group[:_MOST_PEOPLE]
    return chosen


def _agreement(group: list[Question]) -> tuple[bool, int, int]:
    answers = {question.answer for question in group}
    return not group[0].interesting, -len(group), -min(len(answers), 2)


def _balanced(beliefs: list[Question], turn: int) -> list[Question]:
    """As many false beliefs as true ones, interesting ones first, spread over the orders."""
    sides = []
    for is_false in (True, False):
        side = rotated([q for q in beliefs if q.false_belief == is_false], turn)
        orders: dict[int, list[Question]] = defaultdict(list)
        for question in sorted(side, key=lambda q: -q.order):
            orders[question.order].append(question)
        sides.append(sorted(_interleaved(list(orders.values())), key=lambda q: not q.interesting))
    return _interleaved(sides)[:_MOST_NESTED]


def _control(story: Story, questions: list[Question], chosen: list[Question]) -> Question | None:
    """Reality's answer on the same fact if there is one, and otherwise any other control."""
    controls = [q for q in questions if not q.chain] or rotated(ask(story, 0), story.length)
    asked = {_fact(question) for question in chosen}
    return min(controls, key=lambda q: _fact(q) not in asked, default=None)


def _fact(question: Question) -> object:
    return question.fact, question.subject, question.state


def _interleaved(groups: list[list[Question]]) -> list[Question]:
    return [question for row in zip_longest(*groups) for question in row if question]
