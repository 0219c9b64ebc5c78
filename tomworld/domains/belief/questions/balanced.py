"""Questions in pairs, on which no shortcut beats chance.

The two questions of a pair ask about one fact at one order, and offer the same two options. Each
option is right once, so a guesser that ignores who is asked about gets exactly one of them right.
A pair is kept only if the same holds of each shortcut that follows just one of the people.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from tomworld.actions import Story
from tomworld.domains.belief.questions.baselines import shorter_chain_guesses
from tomworld.puzzles.question import YES_NO, Question
from tomworld.seeds import pick, random_for


def paired(
    story: Story, questions: Sequence[Question], first: Collection[str] = ()
) -> list[Question]:
    """The belief questions that can be paired. Those whose wording is in `first` are preferred."""
    beliefs = [question for question in questions if question.chain]
    random = random_for(story.length, "pairs", len(beliefs))
    groups: dict[object, list[Question]] = defaultdict(list)
    for question in sorted(beliefs, key=lambda q: (q.question not in first, random.random())):
        groups[question.fact, question.subject, question.state, question.order].append(question)
    kept: dict[str, Question] = {}
    for group in groups.values():
        hits = {q.question: _hits(story, q) for q in group}
        for one in (question for question in group if question.false_belief):
            for other in (q for q in group if not q.false_belief and q.question not in kept):
                pairs = zip(hits[one.question], hits[other.question], strict=True)
                if one.answer != other.answer and all(a != b for a, b in pairs):
                    kept |= {q.question: _offering(q, one, other) for q in (one, other)}
                    break
    return [kept[question.question] for question in beliefs if question.question in kept]


def one_true_belief(story: Story, questions: Sequence[Question]) -> list[Question]:
    """For a story in which nobody is misled. A guesser can tell, so it is asked very little."""
    random = random_for(story.length, "true belief", len(questions))
    if not (beliefs := [question for question in questions if question.chain]):
        return []
    question = pick(random, beliefs)
    wrong = pick(random, [option for option in question.options if option != question.answer])
    return [_offering(question, question, replace(question, answer=wrong))]


def _hits(story: Story, question: Question) -> list[bool]:
    return [guess == question.answer for guess in shorter_chain_guesses(story, question).values()]


def _offering(question: Question, one: Question, other: Question) -> Question:
    if question.options == YES_NO:
        return question
    return replace(question, options=tuple(sorted((one.answer, other.answer))))
