"""Alternates a search for failures with training on them, beside training on random stories.

    python examples/finetune/loop.py --out runs/loop [--start FOLDER]

Both arms get the same number of examples and steps. They are scored on structures that neither
was trained on, and by a fresh search.
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path

import training
from lessons import Example, Lesson, first_examples

from tomworld import Record, Requirements, Settings, load_model, sample, search_stories
from tomworld.evaluate import evaluate, summarise
from tomworld.puzzles import Puzzle, make_domain
from tomworld.seeds import random_for

STORIES = Requirements(actions="move,info", max_order=1, facts="container", phrasing="plain")


def is_held_out(puzzle: Puzzle) -> bool:
    return int(puzzle.split_key(), 16) % 5 == 0


def lesson_on(puzzle: Puzzle) -> Lesson:
    record = Record.of(puzzle)
    return [Example(record.prompt(q, rules=False), q.answer) for q in record.questions if q.chain]


def random_puzzles(seed: str) -> Iterator[Puzzle]:
    puzzles = (record.puzzle for record in sample(STORIES, 10**9, seed=seed))
    return (puzzle for puzzle in puzzles if not is_held_out(puzzle))


def failing(model: str, seed: str, given: Namespace) -> list[Puzzle]:
    with load_model(model, Settings(threads=given.threads)) as target:
        found = search_stories(
            STORIES, target, budget=given.budget, seed=seed, rules=False, all_hard=True
        )
        return [r.puzzle for r in found if r.search.failures or r.search.confirmed]


def with_failures(found: list[Puzzle], seed: str) -> Iterator[Puzzle]:
    """Every other story is a failing one in a fresh cast, so that the rest is not forgotten."""
    domain, random, hard = make_domain(STORIES), random_for(seed, "casts"), cycle(found)
    for puzzle in random_puzzles(seed):
        yield puzzle
        if found:
            yield domain.recast(next(hard), random)


def held_out_errors(model: str, given: Namespace) -> str:
    drawn = (next(sample(STORIES, 1, seed=f"test {n}")) for n in count())
    held_out = (record for record in drawn if is_held_out(record.puzzle))
    records = [next(held_out) for _ in range(given.test_stories)]
    run = evaluate(records, model, rules=False, settings=Settings(threads=given.threads))
    summary = summarise(run)
    low, high = (100 * (1 - end) for end in reversed(summary["interval"]))
    return f"{summary['wrong']} of {summary['questions']} ({low:.1f}–{high:.1f}%)"


def main(given: Namespace) -> None:
    def trained(puzzles: Iterator[Puzzle], examples: int, name: str, start: str) -> str:
        lessons = first_examples(examples, map(lesson_on, puzzles))
        rate = training.LEARNING_RATE if start == training.MODEL else given.learning_rate
        folder = training.trained(lessons, given.out / name, given.seed, given.threads, start, rate)
        return str(folder.resolve())

    start = given.start and str(given.start.resolve())
    start = start or trained(random_puzzles("start"), 4 * given.examples, "start", training.MODEL)
    models, found = dict.fromkeys(("start", "random", "adversarial"), start), []
    for number in range(1, given.rounds + 1):
        seed = f"{given.seed}/{number}"
        new = failing(f"local/{models['adversarial']}", seed, given)
        found += [puzzle for puzzle in new if not is_held_out(puzzle)]
        print(f"Round {number}: {len(new)} failing stories", file=sys.stderr)
        arms = {"random": random_puzzles(seed), "adversarial": with_failures(found, seed)}
        for arm, puzzles in arms.items():
            models[arm] = trained(puzzles, given.examples, f"{arm}-{number}", models[arm])
    print("| Model | Wrong on held-out structures | Failing stories in a fresh search |")
    print("|---|---|---|")
    for name, folder in models.items():
        errors = held_out_errors(f"local/{folder}", given)
        print(f"| {name} | {errors} | {len(failing(f'local/{folder}', 'fresh', given))} |")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, required=True, help="a folder for the checkpoints")
    parser.add_argument("--start", type=Path, help="a checkpoint. By default one is trained first")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--examples", type=int, default=480, help="for each arm, in each round")
    parser.add_argument("--budget", type=int, default=1000, help="stories in each search")
    parser.add_argument("--test-stories", type=int, default=500)
    parser.add_argument("--learning-rate", type=float, default=1e-4)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    main(parser.parse_args())
