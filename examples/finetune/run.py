"""Fine-tunes flan-t5-small on tomworld's stories, and scores it on public sets."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import lessons
import scoring

from tomworld.errors import TomworldError, missing_extra


def parse_arguments() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a folder for models and scores")
    parser.add_argument("--tomi", type=Path, help="ToMi's val.txt, to score on")
    parser.add_argument("--hitom", type=Path, help="Hi-ToM's JSON, to score on")
    parser.add_argument("--bigtom", type=Path, help="BigToM's CSV, to score on")
    parser.add_argument("--exploretom", type=Path, help="ExploreToM's sample, to train a rival on")
    parser.add_argument("--examples", type=int, default=6000, help="for each model")
    parser.add_argument("--stories", type=int, default=200, help="of ToMi and BigToM, to score on")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--development", action="store_true", help="score on the slices for tuning")
    arguments = parser.parse_args()
    if min(arguments.examples, arguments.stories, arguments.threads) < 1:
        parser.error("--examples, --stories and --threads must be 1 or more")
    return arguments


def main(given: Namespace) -> None:
    try:
        import training
    except ImportError:
        raise missing_extra("finetune", "Training") from None

    # Every file is read first, so that a bad one costs no training.
    sets = {}
    if given.tomi:
        sets["ToMi"] = scoring.tomi(given.tomi, given.stories, given.development)
    if given.hitom:
        sets["Hi-ToM"] = scoring.hitom(given.hitom, given.development)
        sets["Hi-ToM, order 4"] = scoring.deepest(sets["Hi-ToM"])
    if given.bigtom and not given.development:
        sets["BigToM"] = scoring.bigtom(given.bigtom, given.stories)
    courses = {"tomworld": lessons.from_tomworld(given.examples, given.seed)}
    if given.exploretom:
        courses["ExploreToM"] = lessons.from_exploretom(
            given.exploretom, given.examples, given.seed
        )

    models = {"nothing": f"local/{training.MODEL}"}
    for name, course in courses.items():
        folder = training.trained(course, given.out / name.lower(), given.seed, given.threads)
        models[name] = f"local/{folder.resolve()}"
        print(f"Trained on {name}: --model {models[name]}", file=sys.stderr)

    rows = [
        [title, name, *scoring.score(records, model, given.threads)]
        for title, records in sets.items()
        for name, model in models.items()
    ]
    if rows:
        print(scoring.table(rows))


if __name__ == "__main__":
    try:
        main(parse_arguments())
    except TomworldError as error:
        sys.exit(f"error: {error}")
