"""Every question that a story has an answer to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tomworld.actions import Story
from tomworld.domains.belief.questions.certificates import (
    effective_order,
    is_contested,
    is_shortcut_free,
    is_state_contested,
    is_whereabouts_contested,
)
from tomworld.domains.belief.questions.memory import memory_questions
from tomworld.domains.belief.questions.wording import word
from tomworld.errors import TomworldError
from tomworld.limits import MAX_ORDER, MAX_QUESTIONS
from tomworld.puzzles.question import YES_NO, Question
from tomworld.world import Chain, chains, collapse


class Matter(NamedTuple):
    """Something that people can have beliefs about."""

    fact: str
    subject: str
    state: str | None
    options: tuple[str, ...]


def ask(story: Story, max_order: int = 2) -> list[Question]:
    """Every question up to that order, contested ones included, with its gold answer."""
    memories = memory_questions(story, *_options(story))
    return belief_questions(story, max_order) + memories


def fair_questions(story: Story, max_order: int) -> list[Question]:
    return [question for question in ask(story, max_order) if is_fair(story, question)]


def is_fair(story: Story, question: Question) -> bool:
    """Whether careful readers would agree on the answer."""
    if question.state is not None:
        return not is_state_contested(story, question.chain, question.subject, question.state)
    if question.fact == "whereabouts":
        return not is_whereabouts_contested(story, question.chain, question.subject)
    return not question.contested


def belief_questions(story: Story, max_order: int) -> list[Question]:
    """What each chain believes, and reality's answer beside it."""
    matters = matters_in(story)
    check_size(len(story.scene.people), len(matters), max_order)
    return list(_questions(story, matters, chains(list(story.scene.people), max_order)))


def has_interesting_question(story: Story, max_order: int) -> bool:
    """Whether a fair question about a belief is interesting. It stops at the first."""
    people, matters = list(story.scene.people), matters_in(story)
    if not matters:
        return False
    if _disputed(story, matters, [(person,) for person in people]):
        return True  # A question about one person's belief is always fair.
    disputed = _disputed(story, matters, chains(people, 2)[1:])
    asked = chains(people, min(max_order, 2))[1:]
    return bool(disputed) and any(is_fair(story, q) for q in _questions(story, disputed, asked))


def _disputed(story: Story, matters: list[Matter], among: list[Chain]) -> list[Matter]:
    views = [story.view(chain) for chain in among]
    return [m for m in matters if len({view.answer(*m[:3]) for view in views} - {None}) > 1]


def question_about(
    story: Story, chain: Sequence[str], fact: str, subject: str, state: str | None = None
) -> Question | None:
    """One question, or None if it is not asked of this story."""
    matters = [matter for matter in matters_in(story) if matter[:3] == (fact, subject, state)]
    return next(_questions(story, matters, [collapse(chain)]), None)


def certified_questions(story: Story, order: int) -> list[Question]:
    """The uncontested container questions that have no shortcut and that effective order."""
    found: list[Question] = []
    for matter in matters_in(story):
        if matter.fact == "container":
            deep: list[Chain] = [()]
            for size in range(1, order + 1):
                longer = [(*c, p) for c in deep for p in story.scene.people if p not in c]
                deep = [c for c in longer if effective_order(story, c, matter.subject) == size]
            deep = [c for c in deep if is_shortcut_free(story, c, matter.subject)]
            found += (q for q in _questions(story, [matter], deep) if not q.contested)
    return found


def matters_in(story: Story) -> list[Matter]:
    scene = story.scene
    containers, rooms = _options(story)
    matters = []
    if len(containers) > 1:
        matters += [Matter("container", object, None, containers) for object in scene.objects]
    if len(rooms) > 1:
        matters += [Matter("room", object, None, rooms) for object in scene.objects]
        matters += [Matter("whereabouts", person, None, rooms) for person in scene.people]
    matters += [Matter("state", object, state, YES_NO) for object, state in scene.states]
    return matters + [Matter("topic", topic, None, YES_NO) for topic in scene.topics]


def check_size(people: int, matters: int, max_order: int) -> None:
    if not 0 <= max_order <= MAX_ORDER:
        raise TomworldError(f"`max_order` must be from 0 to {MAX_ORDER}, not {max_order}")
    count = max(matters, 1) * sum(people * (people - 1) ** n for n in range(max_order))
    if count > MAX_QUESTIONS:
        raise TomworldError(
            f"{people} people at `max_order` {max_order} give up to {count:,} questions, and "
            f"the limit is {MAX_QUESTIONS:,} a story: lower `max_order`"
        )


def _options(story: Story) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """In alphabetical order, which says nothing about the story."""
    return tuple(sorted(story.scene.containers)), tuple(sorted(story.scene.rooms))


def _questions(story: Story, matters: list[Matter], asked: list[Chain]) -> Iterator[Question]:
    reality = story.view()
    views = [(chain, story.view(chain)) for chain in asked]
    others = [story.view(chain) for chain in chains(list(story.scene.people), 2)[1:]]
    for fact, subject, state, options in matters:
        truth = reality.answer(fact, subject, state)
        rivals = {view.answer(fact, subject, state) for view in others} - {None}
        for chain, view in views:
            answer = view.answer(fact, subject, state)
            if answer is None or (fact == "topic" and not chain):
                continue
            if fact == "whereabouts" and chain and chain[-1] == subject:
                continue
            words = word(chain, fact, subject, state)
            question = Question(words[0], answer, options, chain, fact, subject, state, words[1:])
            question.false_belief = answer != truth
            question.interesting = len(rivals) > (answer in rivals)
            if len(chain) > 1 and fact in ("container", "room"):
                question.contested = is_contested(story, chain, subject)
            if chain and fact == "container":
                question.effective_order = effective_order(story, chain, subject)
                question.shortcut_free = question.false_belief and is_shortcut_free(
                    story, chain, subject
                )
            yield question
