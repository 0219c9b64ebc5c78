"""The stories that a search finds, as records."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from tomworld.contexts import Context
from tomworld.errors import RequirementsError, TomworldError, one_of
from tomworld.models import DEFAULT_MODEL, Client, Model, load_model
from tomworld.puzzles.domain import Given, make_domain
from tomworld.puzzles.fields import Recast, SearchNotes, SearchReply
from tomworld.puzzles.record import Record
from tomworld.search.astar import AStar
from tomworld.search.candidate import OBJECTIVES, Candidate
from tomworld.search.guided import Guided
from tomworld.search.random_search import RandomSearch
from tomworld.search.scheduler import Strategy, run_searches
from tomworld.search.space import SearchSpace
from tomworld.search.state import Search
from tomworld.seeds import random_for

STRATEGIES: dict[str, Callable[[SearchSpace], Strategy]] = {
    "guided": Guided,
    "astar": AStar,
    "random": RandomSearch,
}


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
    domain: str | None = None,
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
    for name, number in (("stories", stories), ("budget", budget)):
        if number < 1:
            raise RequirementsError(f"`{name}` must be 1 or more, not {number}")
    strategy = one_of("`strategy`", strategy, STRATEGIES)
    objective = one_of("`objective`", objective, OBJECTIVES)
    space = SearchSpace(make_domain(requirements, domain, contexts), OBJECTIVES[objective], rules)
    client = load_model(model)
    run = _Run(space, client, strategy, seed, all_hard, on_progress)

    def found() -> Iterator[Record]:
        with nullcontext() if client is model else client:
            yield from run.records(stories, budget)

    return found()


class _Run:
    def __init__(
        self,
        space: SearchSpace,
        client: Client,
        strategy: str,
        seed: int | str,
        all_hard: bool,
        on_progress: Callable[[Tally], None] | None,
    ) -> None:
        self.space, self.client, self.strategy, self.seed = space, client, strategy, seed
        self.all_hard, self.on_progress = all_hard, on_progress
        self.running: dict[Search, Tally] = {}
        self.total = Tally()
        self.spare: list[Candidate] = []

    def records(self, stories: int, budget: int) -> Iterator[Record]:
        space = self.space
        searches = (
            Search(space, i, budget, random_for(self.seed, "search", i)) for i in range(stories)
        )
        try:
            for search in run_searches(
                searches, STRATEGIES[self.strategy](space), self.client, self._count
            ):
                del self.running[search]
                yield from self._finds(search)
        except (KeyboardInterrupt, TomworldError):
            for search in self.running:
                yield from self._finds(search)
            raise
        if space.guard.unreadable:
            logging.getLogger("tomworld").warning(space.guard.complaint())

    def _count(self, search: Search) -> None:
        now = Tally(
            search.stories_asked, search.questions_asked, search.unreadable, len(search.confirmed)
        )
        counts = zip(self.total, now, self.running.get(search, Tally()), strict=True)
        self.total = Tally(*(total + new - old for total, new, old in counts))
        self.running[search] = now
        if self.on_progress:
            self.on_progress(self.total)

    def _finds(self, search: Search) -> list[Record]:
        best = search.best
        others = sorted((t for t in search.confirmed if t is not best), key=lambda t: t.rank)
        if not self.all_hard:
            # A story that another search confirmed and had no use for is already paid for.
            self.spare, others = sorted(self.spare + others, key=lambda t: t.rank)[:64], []
            if best and not best.is_confirmed and self.spare:
                best = self.spare.pop(0)
        return [self._record(candidate, search) for candidate in (best, *others) if candidate]

    def _record(self, candidate: Candidate, search: Search) -> Record:
        recast = candidate.recast if candidate.recast and candidate.recast.is_complete else None
        source = {"command": "search", "seed": self.seed, "index": search.index}
        notes = SearchNotes(
            model=self.client.name,
            strategy=self.strategy,
            objective=candidate.objective.name,
            with_rules=self.space.rules,
            budget=search.budget,
            stories_asked=search.stories_asked,
            questions_asked=search.questions_asked,
            unreadable=search.unreadable,
            accuracy=candidate.accuracy,
            control_correct=candidate.is_followed,
            recast_accuracy=recast.accuracy if recast else None,
            recast_control_correct=recast.is_followed if recast else None,
            confirmed=candidate.is_confirmed,
            replies=_replies(candidate),
            recast=Recast(text=recast.puzzle.text, replies=_replies(recast)) if recast else None,
            progress=search.progress,
        )
        requirements = {"requirements": self.space.domain.requirements}
        return Record.from_puzzle(candidate.puzzle, source | requirements).with_fields(search=notes)


def _replies(candidate: Candidate) -> list[SearchReply]:
    answers = [answer for _, answer in sorted(candidate.answers.items())]
    return [answer.stored() for answer in (candidate.control, *answers) if answer]
