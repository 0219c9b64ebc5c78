"""The belief kind, as the rest of the project sees it."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from tomworld.contexts import Context
from tomworld.domains.belief.generator.balance import Balance
from tomworld.domains.belief.generator.edits import edited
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
        if not isinstance(puzzle, GeneratedPuzzle) or not puzzle.draft:
            return None
        draft = edited(puzzle.draft, self.generator, random)
        return GeneratedPuzzle.from_draft(draft) if draft else None

    def twin(self, puzzle: BeliefPuzzle, random: Random) -> GeneratedPuzzle | None:
        if not isinstance(puzzle, GeneratedPuzzle) or not puzzle.draft:
            return None
        draft = find_twin(puzzle.draft, self.generator.accepts, random)
        return GeneratedPuzzle.from_draft(draft, puzzle.questions()) if draft else None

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
