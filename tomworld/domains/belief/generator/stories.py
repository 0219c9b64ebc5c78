"""Random stories that meet the requirements."""

from collections.abc import Sequence
from random import Random

from tomworld.actions import Story
from tomworld.contexts import Context
from tomworld.domains.belief.generator.cast_pool import CastPool
from tomworld.domains.belief.generator.certified import build_certified, is_certified
from tomworld.domains.belief.generator.draft import Draft
from tomworld.domains.belief.generator.random_actions import finish
from tomworld.domains.belief.generator.spec import Spec
from tomworld.domains.belief.questions import certified_questions, fair_questions, question_about
from tomworld.errors import RequirementsError
from tomworld.puzzles.question import Question
from tomworld.seeds import random_for

_FIRST_TRY_ACTIONS = 40_000
"""About how many actions are tried before requirements are taken to be out of reach."""


class StoryGenerator:
    """Draws one story when it is made, so that impossible requirements are refused at once."""

    def __init__(self, spec: Spec, contexts: Sequence[Context] | None = None) -> None:
        self.spec = spec
        self.cast_pool = CastPool(contexts)
        self._tries = max(20, _FIRST_TRY_ACTIONS // spec.max_actions)
        self._draw(random_for(0, "probe"), self._tries)

    def empty(self, random: Random) -> Draft:
        spec = self.spec
        return Draft.empty(
            spec, self.cast_pool.draw(spec.needed, spec.wished, spec.open_share, random)
        )

    def draw(self, random: Random) -> Draft:
        # A story is known to exist, so bad luck should not end a long run.
        return self._draw(random, 100 * self._tries)

    def finish(self, draft: Draft, random: Random) -> Draft | None:
        """One try. Certified stories are built whole, so only the draft's cast is kept."""
        if self.spec.certify:
            return build_certified(Draft.empty(self.spec, draft.cast), random)
        return finish(draft, random)

    def accepts(self, draft: Draft) -> bool:
        return is_certified(draft) if self.spec.certify else draft.is_finished()

    def _draw(self, random: Random, tries: int) -> Draft:
        for attempt in range(tries):
            if attempt % 4 == 0:
                empty = self.empty(random)
            if draft := self.finish(empty, random):
                return draft
        spec = self.spec
        goal = f"that meets `certify` {spec.certify}" if spec.certify else "in which beliefs differ"
        raise RequirementsError(
            f"found no story {goal} with `actions` {','.join(spec.actions)}, "
            f"`people` {spec.people}, `rooms` {spec.rooms}, `moves` {spec.moves} and "
            f"`max_actions` {spec.max_actions}: allow more actions, people or moves"
        )


def questions_of(story: Story, spec: Spec, like: Sequence[Question] = ()) -> list[Question]:
    """A generated story's questions. A twin is also asked the deep ones that `like` holds."""
    questions = fair_questions(story, spec.max_order)
    if spec.certify and spec.certify > spec.max_order:
        deeper = [
            question_about(story, q.chain, q.fact, q.subject)
            for q in like
            if q.order > spec.max_order
        ]
        certified = certified_questions(story, spec.certify)
        questions += certified + [q for q in deeper if q and not q.contested and q not in certified]
    return questions
