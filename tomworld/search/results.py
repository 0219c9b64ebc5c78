"""The stories that a search finds, as records."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

from tomworld.contexts import Context
from tomworld.domains.belief.generator.spec import make_spec
from tomworld.domains.belief.generator.stories import StoryGenerator
from tomworld.domains.belief.puzzle import GeneratedPuzzle
from tomworld.domains.belief.requirements import Requirements
from tomworld.errors import RequirementsError, TomworldError, one_of
from tomworld.models import DEFAULT_MODEL, Client, Model, load_model
from tomworld.puzzles.domain import Given, options_for
from tomworld.puzzles.record import Record
from tomworld.search import STRATEGIES
from tomworld.search.hunt import Ground, Hunt
from tomworld.search.running import run_hunts
from tomworld.search.trial import OBJECTIVES, Answer, Trial
from tomworld.seeds import random_for


class Tally(NamedTuple):
    """A whole run so far."""

    stories_asked: int = 0
    questions_asked: int = 0
    unreadable: int = 0
    confirmed: int = 0


def search_stories(
    requirements: Given = None,
    model: str | Model = DEFAULT_MODEL,
    *,
    stories: int = 1,
    budget: int = 50,
    strategy: str = "guided",
    objective: str = "hard",
    seed: int | str = 0,
    rules: bool = True,
    contexts: Sequence[Context] | None = None,
    all_hard: bool = False,
    on_progress: Callable[[Tally], None] | None = None,
) -> Iterator[Record]:
    """The hardest story of each of `stories` searches, as each one ends.

    Each asks the model about `budget` stories. `all_hard` adds the other confirmed ones.
    On Ctrl-C or an error, the best stories so far are yielded before it is raised.
    """
    _, requirements = options_for(requirements)
    if not isinstance(requirements, Requirements):
        raise RequirementsError("only belief stories can be searched")
    for flag, number in (("stories", stories), ("budget", budget)):
        if number < 1:
            raise RequirementsError(f"--{flag} must be 1 or more, not {number}")
    strategy = one_of("--strategy", strategy, STRATEGIES)
    objective = one_of("--objective", objective, OBJECTIVES)
    ground = Ground(StoryGenerator(make_spec(requirements), contexts), OBJECTIVES[objective], rules)
    client = load_model(model)
    run = _Run(ground, client, strategy, seed, all_hard, on_progress)

    def found() -> Iterator[Record]:
        with nullcontext() if client is model else client:
            yield from run.records(stories, budget)

    return found()


class _Run:
    def __init__(
        self,
        ground: Ground,
        client: Client,
        strategy: str,
        seed: int | str,
        all_hard: bool,
        on_progress: Callable[[Tally], None] | None,
    ) -> None:
        self.ground, self.client, self.strategy, self.seed = ground, client, strategy, seed
        self.all_hard, self.on_progress = all_hard, on_progress
        self.running: dict[Hunt, Tally] = {}
        self.total = Tally()
        self.spare: list[Trial] = []

    def records(self, stories: int, budget: int) -> Iterator[Record]:
        ground = self.ground
        hunts = (
            Hunt(ground, i, budget, random_for(self.seed, "search", i)) for i in range(stories)
        )
        try:
            for hunt in run_hunts(
                hunts, STRATEGIES[self.strategy](ground), self.client, self._count
            ):
                del self.running[hunt]
                yield from self._finds(hunt)
        except (KeyboardInterrupt, TomworldError):
            for hunt in self.running:
                yield from self._finds(hunt)
            raise
        if ground.guard.unreadable:
            logging.getLogger("tomworld").warning(ground.guard.complaint())

    def _count(self, hunt: Hunt) -> None:
        now = Tally(hunt.stories_asked, hunt.questions_asked, hunt.unreadable, len(hunt.confirmed))
        counts = zip(self.total, now, self.running.get(hunt, Tally()), strict=True)
        self.total = Tally(*(total + new - old for total, new, old in counts))
        self.running[hunt] = now
        if self.on_progress:
            self.on_progress(self.total)

    def _finds(self, hunt: Hunt) -> list[Record]:
        best = hunt.best
        others = sorted((t for t in hunt.confirmed if t is not best), key=lambda t: t.rank)
        if not self.all_hard:
            # A story that another search confirmed and had no use for is already paid for.
            self.spare, others = sorted(self.spare + others, key=lambda t: t.rank)[:64], []
            if best and not best.is_confirmed and self.spare:
                best = self.spare.pop(0)
        return [self._record(trial, hunt) for trial in (best, *others) if trial]

    def _record(self, trial: Trial, hunt: Hunt) -> Record:
        spec, recast = self.ground.spec, trial.recast
        if recast and not recast.is_complete:
            recast = None
        source = {"command": "search", "seed": self.seed, "index": hunt.index}
        puzzle = GeneratedPuzzle(trial.story, spec=spec, setting=trial.setting, roles=trial.roles)
        record = Record.from_puzzle(puzzle, {**source, "requirements": spec.fields})
        found = {
            "model": self.client.name,
            "strategy": self.strategy,
            "objective": trial.objective.name,
            "with_rules": bool(trial.rules),
            "budget": hunt.budget,
            "stories_asked": hunt.stories_asked,
            "questions_asked": hunt.questions_asked,
            "unreadable": hunt.unreadable,
            "accuracy": trial.accuracy,
            "control_correct": trial.is_followed,
            "recast_accuracy": recast.accuracy if recast else None,
            "recast_control_correct": recast.is_followed if recast else None,
            "confirmed": trial.is_confirmed,
            "replies": _replies(trial),
            "recast": recast and {"text": recast.story.text, "replies": _replies(recast)},
            "progress": [list(point) for point in hunt.progress],
        }
        return replace(record, extra={**record.extra, "search": found})


def _replies(trial: Trial) -> list[dict[str, Any]]:
    answers = [answer for _, answer in sorted(trial.answers.items())]
    return [_reply(answer) for answer in (trial.control, *answers) if answer]


def _reply(answer: Answer) -> dict[str, Any]:
    probe, reply, choice = answer
    return {
        "question": probe.text,
        "chain": list(probe.question.chain),
        "options": list(probe.options),
        "answer": probe.question.answer,
        "reply": reply.text,
        "reasoning": reply.reasoning,
        "choice": choice,
        "verdict": answer.verdict.value,
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
    }
