"""Worked examples for few-shot prompts, made by the engine."""

from collections.abc import Sequence

from tomworld.domains.belief.requirements import Requirements
from tomworld.domains.belief.structure import structure_of
from tomworld.errors import TomworldError
from tomworld.evaluate.solver import Item
from tomworld.puzzles.record import Record
from tomworld.puzzles.sampler import sample
from tomworld.seeds import random_for

_STORIES = Requirements(actions="move,info", moves=2, max_actions=10)
_KINDS = ((1, True), (2, False), (2, True), (1, False), (0, False))
"""(order, is a false belief), taken in turn, so that no one shortcut solves the examples."""
_TRIES = 5_000


def examples_apart_from(evaluated: Sequence[Record], count: int) -> tuple[Item, ...]:
    """None is an evaluated story, even under another cast."""
    taken = {structure_of(record.story) for record in evaluated if record.story}
    texts = {record.text for record in evaluated}
    examples: list[Item] = []
    for record in sample(_STORIES, _TRIES, seed="few-shot examples"):
        kind = _KINDS[len(examples) % len(_KINDS)]
        fitting = [
            question
            for question in record.questions
            if question.fact == "container" and (question.order, question.false_belief) == kind
        ]
        if not (record.story and fitting) or record.text in texts:
            continue
        if (structure := structure_of(record.story)) in taken:
            continue
        taken.add(structure)
        gold = random_for(record.id, "example").choice(fitting)
        # The rules stand once, with the real question.
        examples.append(Item("", record.text, gold.question, gold.options, record, gold))
        if len(examples) == count:
            return tuple(examples)
    raise TomworldError(f"Found no {count} example stories that differ from the evaluated ones")
