"""Collects real replies, and compares both readers with labels of what each reply chooses.

    python benchmarks/grader.py collect --model NAME --replies 100 >> replies.jsonl
    python benchmarks/grader.py score benchmarks/real_replies.jsonl

A line's `label` is the option that its reply clearly chooses, or null. The labels in
real_replies.jsonl are a model's, and no rule of the grader was fitted to those replies.
"""

import argparse
import json
from collections import Counter
from itertools import islice
from pathlib import Path

from tomworld import Environment, Request, Settings, load_model
from tomworld.grading import read_choice, read_final_answer


def collect(flags):
    items = list(islice(Environment(options="move,state,info", seed=flags.model), flags.replies))
    # Without options in the request, an embedded model writes freely.
    requests = [Request(item.prompt.partition("\n\n")[2]) for item in items]
    with load_model(flags.model, Settings(max_tokens=48, temperature=0.7)) as model:
        for item, reply in zip(items, model.complete(requests), strict=True):
            asked = {"question": item.question.question, "options": item.question.options}
            if not reply.truncated:  # Those are never read.
                print(json.dumps({"model": flags.name, **asked, "reply": reply.text}))


def score(flags):
    lines = [json.loads(line) for line in flags.file.read_text("utf-8").splitlines()]
    clear = sum(line["label"] is not None for line in lines)
    print(f"{len(lines)} replies, {clear} of which clearly choose an option")
    for name, read in (("eval and search", read_choice), ("rewards", read_final_answer)):
        counts = Counter()
        for line in lines:
            choice = read(line["reply"], line["options"])
            if choice != line["label"]:
                counts["unread" if choice is None else "misread"] += 1
        print(f"{name}: {counts['misread']} misread, {counts['unread']} clear ones unread")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=("collect", "score"))
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--model")
    parser.add_argument("--name", help="the model's name in the file")
    parser.add_argument("--replies", type=int, default=100)
    flags = parser.parse_args()
    {"collect": collect, "score": score}[flags.task](flags)
