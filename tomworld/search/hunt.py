"""The search for one story: its budget, what it has tried, and the best so far."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from tomworld.actions import Story
from tomworld.domains.belief.generator.draft import Draft
from tomworld.domains.belief.generator.stories import StoryGenerator
from tomworld.domains.belief.questions.panel import panel_for
from tomworld.domains.belief.structure import essence_of, structure_of
from tomworld.models.readability import UnreadableGuard
from tomworld.puzzles.panel import Panel
from tomworld.search.trial import Answer, Asking, Objective, Trial
from tomworld.seeds import random_for

_PATIENCE = 30
"""After this many repeats in a row, the requirements are taken to have no new story left."""


class Ground:
    """What the hunts of one run share."""

    def __init__(self, sampler: StoryGenerator, objective: Objective, rules: bool) -> None:
        self.sampler, self.spec, self.objective = sampler, sampler.spec, objective
        self.rules = self.spec.rules if rules else ""
        self.guard = UnreadableGuard()
        self._essences: dict[str, str] = {}
        """Of each structure that has been tried."""
        self._taken: set[str] = set()
        self._confirmed: set[str] = set()
        self._repeats = 0
        random = random_for(0, "panel")
        drafts = (sampler.draw(random) for _ in range(_PATIENCE))
        self._has_full_panels = any(panel_for(d.story, self.spec).is_full for d in drafts)

    def is_askable(self, panel: Panel) -> bool:
        """A story that could never be confirmed is not worth a call, unless all are like that."""
        return panel.is_full or not self._has_full_panels

    def claim(self, story: Story) -> bool:
        """Whether the story could be a new find: untried, and unlike any confirmed or under way."""
        structure = structure_of(story)
        is_tried = structure in self._essences
        essence = self._essences.get(structure) or self._essence(story)
        if (is_tried or essence in self._taken) and self._repeats < _PATIENCE:
            self._repeats += 1
            return False
        self._essences[structure] = essence
        self._taken.add(essence)
        self._repeats = 0
        return True

    def settle(self, trial: Trial) -> bool:
        """Whether the trial is a new find. If it failed, a story like it may be tried again."""
        essence = self._essences[structure_of(trial.story)]
        if essence in self._confirmed:
            return False
        if trial.is_confirmed:
            self._confirmed.add(essence)
        else:
            self._taken.discard(essence)
        return trial.is_confirmed

    def _essence(self, story: Story) -> str:
        return essence_of(story, self.spec.max_order, self.spec.certify)

    def fresh(self, random: Random, wanted: Callable[[Panel], bool] = lambda _: True) -> Draft:
        """A random story that is worth asking about, and has been claimed."""
        while True:
            draft = self.sampler.draw(random)
            panel = panel_for(draft.story, self.spec)
            if self.is_askable(panel) and wanted(panel) and self.claim(draft.story):
                return draft


@dataclass(eq=False)
class Hunt:
    ground: Ground
    index: int
    budget: int
    random: Random
    stories_asked: int = 0
    questions_asked: int = 0
    unreadable: int = 0
    best: Trial | None = None
    confirmed: list[Trial] = field(default_factory=list)
    progress: list[tuple[int, float | None]] = field(default_factory=list)
    """The best story's accuracy, after so many questions, each time that it changed."""

    @property
    def left(self) -> int:
        """The budget, less one story kept back to recast the best."""
        needs_recast = self.budget > 1 and not (self.best and self.best.recast)
        return self.budget - self.stories_asked - needs_recast

    def begin(self, draft: Draft) -> Trial:
        """Spend one story of the budget."""
        return self._begin(draft.story, draft.cast.setting, draft.cast.roles)

    def begin_recast(self, story: Story, unlike: str | None = None) -> Trial:
        story, context = self.ground.sampler.cast_pool.recast(story, self.random, unlike)
        return self._begin(story, context.setting, {p.name: p.role for p in context.people})

    def ask(
        self, trial: Trial, places: Sequence[int], *, control: bool = False
    ) -> Asking[list[Answer]]:
        answers = yield from trial.ask(places, control=control)
        self.questions_asked += len(answers)
        for answer in answers:
            self.unreadable += answer.choice is None
            self.ground.guard.add(answer.reply, answer.choice is None)
        return answers

    def ask_all(self, trial: Trial) -> Asking[object]:
        return self.ask(trial, trial.unasked, control=True)

    def judge(
        self, trial: Trial, examine: Callable[[Trial], Asking[object]] | None = None
    ) -> Asking[None]:
        """Examine a finished story, and again in a fresh cast if it meets the objective."""
        examine = examine or self.ask_all
        yield from examine(trial)
        if trial.is_complete:
            self._consider(trial)
        if trial.meets_objective and self.stories_asked < self.budget:
            yield from examine(self._recast(trial))
            self._consider(trial)
        if self.ground.settle(trial):
            self.confirmed.append(trial)

    def could_matter(self, trial: Trial) -> bool:
        """Whether it could be confirmed, or be the best, if all its other answers go its way."""
        has_failed = trial.control is not None and not trial.is_followed
        if trial.panel.is_full and not has_failed and trial.misses <= trial.allowance:
            return True
        if trial.is_recast:
            return False
        hope = has_failed, True, trial.misses / len(trial.panel.probes), 1.0
        return self.best is None or hope < self.best.rank

    def conclude(self) -> Asking[None]:
        """See that the best story has been asked everything in both of its casts."""
        if best := self.best:
            if best.recast is None and self.stories_asked < self.budget:
                self._recast(best)
            if best.recast:
                yield from self.ask_all(best.recast)
            self.progress.append((self.questions_asked, best.accuracy))

    def _recast(self, trial: Trial) -> Trial:
        trial.recast = self.begin_recast(trial.story, unlike=trial.setting)
        trial.recast.is_recast = True
        return trial.recast

    def _begin(self, story: Story, setting: str, roles: Mapping[str, str]) -> Trial:
        ground = self.ground
        self.stories_asked += 1
        panel = panel_for(story, ground.spec)
        return Trial(story, setting, roles, panel, ground.rules, ground.objective)

    def _consider(self, trial: Trial) -> None:
        if self.best is None or trial.rank < self.best.rank:
            self.best = trial
            self.progress.append((self.questions_asked, trial.accuracy))
