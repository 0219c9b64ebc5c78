"""Distinct confirmed-hard stories for each 1,000 questions, strategy by strategy.

    python benchmarks/search_yield.py --seeds 5 --questions 700
    python benchmarks/search_yield.py --strategies guided,no-edits,no-learning

Each run makes searches of budget 50 at --max-order 1, one after another, until it has put the same
number of questions to the model. Every question counts, confirmations and cached ones included.
The finds are then scored on a third cast, which is not counted.
"""

import argparse
from contextlib import suppress
from itertools import count
from random import Random
from statistics import fmean, quantiles

from tomworld.domains.belief.requirements import Requirements
from tomworld.errors import LimitReached
from tomworld.models import DEFAULT_MODEL, Meter, load_model
from tomworld.puzzles import make_domain
from tomworld.search.astar import AStar
from tomworld.search.candidate import OBJECTIVES
from tomworld.search.guided import Guided
from tomworld.search.hard_stories import HardStories
from tomworld.search.random_search import RandomSearch
from tomworld.search.scheduler import run_searches
from tomworld.search.space import SearchSpace
from tomworld.search.state import Search
from tomworld.seeds import random_for


class FalseBeliefsFirst(RandomSearch):
    """Nearly every sampled story has one false belief, so this asks for a majority of them."""

    def is_wanted(self, panel):
        return fmean(probe.question.false_belief for probe in panel.probes) > 0.5


class BoundedAStar(AStar):
    """Drafts that fail the exact feasibility bound are never made, so h is 0 without rollouts."""

    def heuristic(self, draft, random):
        return 0.0


def without(part):
    return lambda space: Guided(space, HardStories(space, **{part: False}))


STRATEGIES = {
    "guided": Guided,
    "astar": AStar,
    "filtered": FalseBeliefsFirst,
    "random": RandomSearch,
    "astar-bound": BoundedAStar,
    "no-edits": without("edits"),
    "no-learning": without("learns"),
    "no-dropping": without("drops"),
    "no-probabilities": without("uses_probabilities"),
}


class Counted:
    """A user's own model is never cached, so a meter on this one counts cached replies too."""

    def __init__(self, model):
        self.name, self.complete, self.concurrency = model.name, model.complete, 1


def run(strategy, actions, seed, questions, model):
    """The confirmed candidates, each with a candidate in a third cast."""
    domain = make_domain(Requirements(actions=actions, max_order=1))
    space = SearchSpace(domain, OBJECTIVES["hard"], rules=True)
    searcher, searches = STRATEGIES[strategy](space), []
    limited = load_model(Counted(model), meter=Meter(max_calls=questions))
    with suppress(LimitReached):
        for index in count():
            searches.append(Search(space, index, 50, random_for(seed, "yield", index)))
            list(run_searches(searches[-1:], searcher, limited, lambda _: None, lanes_each=4))
    checker = Search(space, 0, 10**6, random_for(seed, "third cast"))
    finds = [
        candidate for search in searches for candidate in search.finds if candidate.is_confirmed
    ]
    return [(candidate, third_cast(candidate, checker, model)) for candidate in finds]


def third_cast(candidate, checker, model):
    third = candidate
    while third.puzzle.setting in (candidate.puzzle.setting, candidate.recast.puzzle.setting):
        third = checker.begin_recast(candidate.puzzle)
    asking = checker.ask_all(third)
    with suppress(StopIteration):
        asking.send(model.complete(next(asking)))
    return third


def interval(statistic, *samples):
    """95%, by a bootstrap over seeds."""
    random = Random(0)
    draws = [statistic(*(random.choices(s, k=len(s)) for s in samples)) for _ in range(2000)]
    cuts = quantiles(draws, n=40)
    return f"{statistic(*samples):.1f} ({cuts[0]:.1f} to {cuts[-1]:.1f})"


def ratio(ours, theirs):
    return fmean(ours) / max(fmean(theirs), 1e-9) if any(theirs) else 1e9


def shares(finds):
    if not finds:
        return ["-"] * 4
    columns = zip(
        *(
            (t.accuracy, t.recast.accuracy, third.accuracy, third.meets_objective)
            for t, third in finds
        ),
        strict=True,
    )
    return [f"{fmean(value for value in column if value is not None):.0%}" for column in columns]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--actions", default="move,info")
    parser.add_argument("--strategies", default="guided,astar,filtered,random")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--questions", type=int, default=700, help="for each strategy and seed")
    flags = parser.parse_args()
    print(
        "| strategy | finds | per 1,000 questions | first ÷ this | searched | recast | third cast "
        "| hard a third time | distinct over all seeds | mean actions |\n" + "|---" * 10 + "|"
    )
    first = None
    with load_model(flags.model) as model:
        for strategy in flags.strategies.split(","):
            runs = [
                run(strategy, flags.actions, seed, flags.questions, model)
                for seed in range(flags.seeds)
            ]
            yields = [1000 * len(finds) / flags.questions for finds in runs]
            first = first or yields
            finds = [find for found in runs for find in found]
            cells = [
                strategy,
                "+".join(str(len(found)) for found in runs),
                interval(fmean, yields),
                ""
                if first is yields
                else interval(ratio, first, yields).replace("1000000000.0", "∞"),
                *shares(finds),
                len({candidate.puzzle.outline() for candidate, _ in finds}),
                f"{fmean(candidate.puzzle.story.length for candidate, _ in finds):.1f}"
                if finds
                else "-",
            ]
            print("| " + " | ".join(map(str, cells)) + " |", flush=True)
        print(f"\n{model.name}, {flags.actions}: {model.usage}")


if __name__ == "__main__":
    main()
