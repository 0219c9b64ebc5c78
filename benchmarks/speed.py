"""Tomworld's own time, beside the tests' nested-copy reference in the same run.

    python -m benchmarks.speed

One core. Times are CPU times, the best of three.
"""

import json
import os
import subprocess
import sys
import time
from statistics import fmean

from tests.endpoint import Endpoint
from tests.reference import Reference
from tests.search.readers import Reader, coin_toss
from tomworld import Requirements, Story, ask, sample, search_stories
from tomworld.domains.belief.facts import facts_in

FRONTIER = Requirements(actions="all", people=6, objects=3, moves=20, max_actions=60)


def seconds(work):
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def row(what, figure):
    print(f"| {what} | {figure} |", flush=True)


def write(requirements, stories):
    with open(os.devnull, "wb") as file:  # noqa: PTH123
        file.writelines(record.to_json() for record in sample(requirements, stories))


def sampling():
    for name, wanted, stories in [
        ("`move,info`", "move,info", 2000),
        ("`all`", "all", 2000),
        ("`--certify 4`", Requirements(certify=4), 300),
        ("6 people, 3 objects, 60 actions", FRONTIER, 100),
    ]:
        rate = stories / seconds(lambda: write(wanted, stories))  # noqa: B023
        row(f"Sampled, asked and written: {name}", f"{rate:,.0f} stories/s")


def beside_the_reference():
    for order in (2, 4):
        stories = [record.story for record in sample(Requirements(people=4), 100)]
        ours = seconds(
            lambda: [ask(Story(s.actions), order) for s in stories]  # noqa: B023
        )
        theirs = seconds(lambda: [reference_questions(s, order) for s in stories])  # noqa: B023
        row(
            f"Every question to order {order}, against the reference",
            f"{theirs / ours:.1f}× as fast",
        )


def reference_questions(story, order):
    reference = Reference(story.to_dict(), order)
    return [
        reference.flags(chain, *matter)
        for chain in reference.views
        for matter in [(fact.name, fact.subject, fact.state) for fact in facts_in(story)]
        if reference.answer(chain, *matter)
    ]


def depth():
    stories = [record.story for record in sample(FRONTIER, 100)]

    def query(order):
        fresh = [[Story(s.actions) for s in stories] for _ in range(3)]  # No view is cached yet.
        return seconds(lambda: [s.view(list(s.scene.people)[:order]) for s in fresh.pop()])

    row("An order-6 query, against an order-1 query", f"{query(6) / query(1):.2f}× the time")


def length():
    def cost(moves):
        wanted = Requirements(moves=moves, max_actions=5 * moves)
        actions = fmean(record.story.length for record in sample(wanted, 30))
        return actions, seconds(lambda: write(wanted, 30))

    (short, quick), (long, slow) = cost(20), cost(200)
    row(
        f"A story {long / short:.1f}× as long ({long:.0f} actions)", f"{slow / quick:.1f}× the time"
    )


def crowds():
    wanted = Requirements(people=30, moves=30, max_actions=150)
    questions = fmean(len(record.questions) for record in sample(wanted, 10))
    what = f"Ten times the usual people, moves and length ({questions:,.0f} questions)"
    row(what, f"{100 * seconds(lambda: write(wanted, 10)):.0f} ms a story")


def memory():
    for stories in (1000, 30_000):
        command = [sys.executable, "-m", "tomworld", "sample", "--stories", str(stories)]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        peak = os.wait4(process.pid, 0)[2].ru_maxrss
        row(f"Peak memory of `sample --stories {stories}`", f"{peak / 1024:.0f} MB")


def nodes():
    for strategy in ("guided", "astar", "random"):
        cost = seconds(
            lambda: list(search_stories(model=Reader(coin_toss), stories=8, strategy=strategy))  # noqa: B023
        )
        row(f"Outside the model, for each story asked about: `{strategy}`", f"{cost / 0.4:.1f} ms")


def overlap():
    for latency in (0.2, 1):
        overlap_at(latency)


def overlap_at(latency):
    with Endpoint(lambda call: coin_toss(call.prompt), latency=latency) as server:
        flags = f"--model {server.spec} --stories 32 --budget 50 --concurrency 32 --no-cache --json"
        command = [sys.executable, "-m", "tomworld", "search", *flags.split()]
        summary = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
        what = f"`--concurrency 32` at {latency} s a call, {summary['usage']['calls']:,} calls"
        row(what, f"{server.busy_share(32):.0%} busy")


if __name__ == "__main__":
    print("| what | measured |\n|---|---|")
    for part in (sampling, beside_the_reference, depth, length, crowds, memory, nodes, overlap):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
