"""Distinct failing stories for each 1,000 calls: the default search against random questions.

    python -m benchmarks.failures                      # the planted readers
    python -m benchmarks.failures --held-out           # those written without sight of the search
    python -m benchmarks.failures --model local/runs/strong --max-order 1 --no-rules

Every call counts: rechecks, controls and cached replies too. The baseline asks one random
question of each random story, and rechecks its misses just as the search does.
"""

import argparse
from contextlib import nullcontext, suppress
from statistics import fmean, median

from benchmarks import readers
from benchmarks.search_yield import Counted, interval, ratio
from tomworld import Meter, Requirements, Settings, diagnose, load_model, sample
from tomworld.errors import LimitReached
from tomworld.puzzles import make_domain
from tomworld.puzzles.difficulty import options_at
from tomworld.search.candidate import OBJECTIVES
from tomworld.search.explorer import Explorer
from tomworld.search.failures import FailureSearch
from tomworld.search.guided import Guided
from tomworld.search.scheduler import run_searches
from tomworld.search.space import SearchSpace
from tomworld.search.state import Search
from tomworld.seeds import random_for

LANES = 16
STORY_FLAGS = ("actions", "max_order", "moves", "facts", "phrasing")


class RandomQuestions(FailureSearch):
    def __init__(self, space):
        super().__init__(space, Explorer(space.domain, learns=False, edits=False))
        space.seeks_failures = True

    def next_question(self, random):
        puzzle = self.space.domain.sample(random)
        return puzzle, random.choice([q for q in puzzle.questions() if not q.is_control])


def without(part):
    return lambda space: Guided(space, explorer=Explorer(space.domain, **{part: False}))


def failures_only(space):
    space.seeks_failures = True
    return Guided(space)


STRATEGIES = {
    "guided": Guided,
    "failures-only": failures_only,
    "random": RandomQuestions,
    "no-edits": without("edits"),
    "no-coverage": without("covers"),
    "no-learning": without("learns"),
}


def found_per_thousand(strategy, options, model, flags, seed):
    space = SearchSpace(make_domain(options, flags.domain), OBJECTIVES["hard"], flags.rules)
    search = Search(space, 0, 10**9, random_for(seed, "failures"))
    limited = load_model(Counted(model), meter=Meter(max_calls=flags.calls))
    with suppress(LimitReached):
        list(run_searches([search], STRATEGIES[strategy](space), limited, lambda _: None, LANES))
    return 1000 * len(search.finds) / flags.calls


def row(name, options, make_model, flags):
    yields = []
    for strategy in flags.strategies.split(","):
        yields.append([])
        for seed in range(flags.first_seed, flags.first_seed + flags.seeds):
            with make_model(seed) as model:
                yields[-1].append(found_per_thousand(strategy, options, model, flags, seed))
    cells = [interval(fmean, found) for found in yields]
    times = interval(ratio, *yields[:2]).replace("1000000000.0", "∞")
    print("|", " | ".join([name, *cells, times]), "|", flush=True)
    return ratio(*yields[:2])


def share_touched(flaw, options):
    reader = readers.PlantedReader(flaw)
    asked = [(r.story, q) for r in sample(options, 400) for q in r.questions if q.chain]
    return fmean(reader.is_flawed_on(*one) for one in asked)


def false_alarms(runs):
    """How often a reader that only slips at random is given a weakness."""
    alarms = 0
    for seed in range(runs):
        with readers.PlantedReader(seed=seed).listening() as reader:
            alarms += bool(diagnose("move,info", reader, seed=seed).weaknesses)
    print(f"A weakness in {alarms} of {runs} diagnoses")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model")
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--false-alarms", type=int, metavar="RUNS")
    parser.add_argument("--domain", default="belief")
    parser.add_argument("--difficulty", type=int)
    parser.add_argument("--actions", default="move,info")
    parser.add_argument("--max-order", type=int, default=2)
    parser.add_argument("--moves", type=int)
    parser.add_argument("--facts")
    parser.add_argument("--phrasing")
    parser.add_argument("--no-rules", dest="rules", action="store_false")
    parser.add_argument("--strategies", default="guided,random")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--calls", type=int, default=1000, help="for each strategy and seed")
    flags = parser.parse_args()
    if flags.false_alarms:
        false_alarms(flags.false_alarms)
        return
    columns = ["reader", *flags.strategies.split(","), "first ÷ second"]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    if flags.model:
        is_belief = flags.domain == "belief"
        options = {name: getattr(flags, name) for name in STORY_FLAGS if is_belief}
        options = options_at(flags.difficulty, options, flags.domain)
        with load_model(flags.model, Settings(prompt_limit=2048)) as model:
            row(model.name, options, lambda _: nullcontext(model), flags)
        return
    if flags.held_out:
        from benchmarks.held_out_readers import FLAWS
    else:
        FLAWS = readers.FLAWS
    ratios = []
    for flaw, actions in FLAWS.items():
        options = Requirements(actions=actions)
        name = (
            f"{flaw.__name__.replace('_', ' ')} ({share_touched(flaw, options):.1%} of questions)"
        )
        planted = lambda seed, flaw=flaw: readers.PlantedReader(flaw, seed=seed).listening()  # noqa: E731
        ratios.append(row(name, options, planted, flags))
    print(f"\nMedian {median(ratios):.1f}×, lowest {min(ratios):.1f}×")


if __name__ == "__main__":
    main()
