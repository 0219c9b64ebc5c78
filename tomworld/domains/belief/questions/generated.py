"""The questions that a generated story is asked: fair ones, and with `balance` only some."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from tomworld.actions import Story
from tomworld.domains.belief.facts import facts_in
from tomworld.domains.belief.generator.spec import Spec
from tomworld.domains.belief.questions import all_questions, certified_questions, question_about
from tomworld.domains.belief.questions.balanced import one_true_belief, paired
from tomworld.domains.belief.questions.builder import questions_on
from tomworld.puzzles.question import Question
from tomworld.seeds import pick
from tomworld.world import Chain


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


def random_questions(story: Story, spec: Spec, random: Random, count: int) -> list[Question]:
    """Up to `count` belief questions, without the cost of all of a large story's."""
    people, facts = list(story.scene.people), facts_in(story, spec.beliefs)
    if spec.certify:
        found = certified_questions(story, spec.certify, spec.order_sensitive)
    elif len(facts) * len(people) ** spec.max_order <= 4 * count:
        found = [
            q for q in all_questions(story, spec.max_order, spec.beliefs, fair=True) if q.chain
        ]
    else:
        found = []
        for fact in random.sample(facts, min(len(facts), 4)):
            orders = (random.randint(1, spec.max_order) for _ in range(count // 2 + 2))
            asked = dict.fromkeys(_random_chain(people, order, random) for order in orders)
            found += questions_on(story, fact, asked, fair=True)
    return random.sample(found, min(count, len(found)))


def _random_chain(people: list[str], order: int, random: Random) -> Chain:
    chain: Chain = ()
    for _ in range(order):
        chain += (pick(random, [person for person in people if chain[-1:] != (person,)]),)
    return chain


def counterpart(question: Question, story: Story, recast: Story) -> Question:
    """The same question of a recast story, whose names come up in the same order."""
    sorts = ("people", "rooms", "containers", "objects", "topics", "states")
    old, new = (
        [name for sort in sorts for name in getattr(s.scene, sort)] for s in (story, recast)
    )
    names = dict(zip(old, new, strict=True))
    state = question.state and names[question.subject, question.state][1]
    chain = [names[person] for person in question.chain]
    found = question_about(recast, chain, question.fact, names[question.subject], state)
    assert found
    offered = {names.get(option, option) for option in question.options}
    return replace(found, options=tuple(option for option in found.options if option in offered))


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
