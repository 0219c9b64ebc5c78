"""Fine-tunes flan-t5-small into a strong target, whose blind spots nobody knows.

    python benchmarks/strong_target.py runs/strong
    tomworld diagnose --model local/runs/strong --max-order 1 --no-rules

It needs the finetune extra. Prompts have no rules, which halves their length.
"""

import argparse
import sys
from pathlib import Path

from tomworld import Requirements, sample
from tomworld.seeds import random_for

sys.path.insert(0, str(Path(__file__).parents[1] / "examples" / "finetune"))
from lessons import Example
from training import trained

STORIES = Requirements(actions="move,info", max_order=1)


def lessons(stories, seed):
    """Everyone's belief in each story, and now and then where the object really is."""
    for record in sample(STORIES, stories, seed=f"strong target {seed}"):
        random = random_for(record.id, "lesson")
        asked = [
            q
            for q in record.questions
            if q.fact == "container" and (q.chain or random.random() < 0.3)
        ]
        yield [
            Example(
                record.prompt(q, wording=random.randrange(len(q.wordings)), rules=False), q.answer
            )
            for q in asked
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--stories", type=int, default=5000)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    trained(list(lessons(flags.stories, flags.seed)), flags.out, flags.seed, flags.threads)
