"""The belief kind, as the rest of the project sees it."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar

from tomworld.contexts import Context
from tomworld.domains.belief.generator.balance import Balance
from tomworld.domains.belief.generator.draft import Draft
from tomworld.domains.belief.generator.edits import edited
from tomworld.domains.belief.generator.random_actions import extended
from tomworld.domains.belief.generator.spec import make_spec
from tomworld.domains.belief.generator.stories import StoryGenerator
from tomworld.domains.belief.generator.twins import differing, find_twin
from tomworld.domains.belief.loader import check_field_names, story_from
from tomworld.domains.belief.puzzle import BeliefPuzzle, GeneratedPuzzle
from tomworld.domains.belief.requirements import Requirements
from tomworld.puzzles import Domain, Question, register_domain


@register_domain
class Belief(Domain[Requirements, BeliefPuzzle]):
    name = "belief"
    options_type = Requirements
    puzzle_type = BeliefPuzzle
    example_options: ClassVar = {"actions": "move,info", "moves": 2, "max_actions": 10}

    def __init__(
        self,
        options: Requirements,
        contexts: Sequence[Context] | None = None,
        balance: bool = False,
    ) -> None:
        super().__init__(options, contexts, balance)
        self.spec = make_spec(options, balance=balance)
        self.generator = StoryGenerator(self.spec, contexts)
        self._balance = Balance(self.spec.certify)

    @classmethod
    def load(cls, line: Mapping[str, Any], max_order: int) -> BeliefPuzzle | None:
        check_field_names(line)
        is_told = line.get("text") is not None and line.get("questions") is not None
        if is_told and line.get("actions") is None:
            return None
        return BeliefPuzzle(story_from(line), max_order)

    @staticmethod
    def is_example(question: Question, number: int) -> bool:
        """Orders, and true and false beliefs, take turns, so that no shortcut solves them all."""
        wanted = ((1, True), (2, False), (2, True), (1, False), (0, False))[number % 5]
        return question.fact == "container" and (question.order, question.false_belief) == wanted

    @property
    def requirements(self) -> dict[str, Any]:
        return self.spec.fields

    def sample(self, random: Random) -> GeneratedPuzzle:
        return GeneratedPuzzle.from_draft(self.generator.draw(random))

    def recast(self, puzzle: BeliefPuzzle, random: Random) -> GeneratedPuzzle:
        unlike = puzzle.setting if isinstance(puzzle, GeneratedPuzzle) else None
        story, context = self.generator.cast_pool.recast(puzzle.story, random, unlike)
        roles = {person.name: person.role for person in context.people}
        return GeneratedPuzzle(story, spec=self.spec, setting=context.setting, roles=roles)

    def edit(self, puzzle: BeliefPuzzle, random: Random) -> GeneratedPuzzle | None:
        return _puzzle((draft := _draft(puzzle)) and edited(draft, self.generator, random))

    def start(self, random: Random) -> GeneratedPuzzle | None:
        return None if self.spec.certify else _puzzle(self.generator.empty(random))

    def extend(self, prefix: BeliefPuzzle, random: Random) -> GeneratedPuzzle | None:
        return _puzzle((draft := _draft(prefix)) and extended(draft, random))

    def finish(self, prefix: BeliefPuzzle, random: Random) -> GeneratedPuzzle | None:
        return _puzzle((draft := _draft(prefix)) and self.generator.finish(draft, random))

    def twin(self, puzzle: BeliefPuzzle, random: Random) -> GeneratedPuzzle | None:
        twin = (draft := _draft(puzzle)) and find_twin(draft, self.generator.accepts, random)
        return GeneratedPuzzle.from_draft(twin, puzzle.questions()) if twin else None

    def balanced(
        self, group: Sequence[tuple[BeliefPuzzle, list[Question]]], random: Random
    ) -> list[list[Question]] | None:
        """Twins are kept together, and only while a question still tells them apart."""
        chosen = self._balance.choose(group, random)
        kept = [[q for q in asked if not q.chain or id(q) in chosen] for _, asked in group]
        if not all(any(q.chain and q.interesting for q in questions) for questions in kept):
            return None
        if len(kept) == 2 and not differing(*kept):
            return None
        for (puzzle, _), questions in zip(group, kept, strict=True):
            self._balance.keep(puzzle, questions)
        return kept


def _draft(puzzle: BeliefPuzzle) -> Draft | None:
    return puzzle.draft if isinstance(puzzle, GeneratedPuzzle) else None


def _puzzle(draft: Draft | None) -> GeneratedPuzzle | None:
    return GeneratedPuzzle.from_draft(draft) if draft else None
