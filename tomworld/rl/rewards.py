"""Rewards for reinforcement learning: 1 for the right final answer, and 0 for anything else."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import orjson

from tomworld.grading import read_final_answer
from tomworld.puzzles import Question, Record

Completion = str | Sequence[Mapping[str, Any]]


def reward(
    completions: Sequence[Completion],
    answer: Sequence[str],
    options: Sequence[Sequence[str]],
    puzzle: Sequence[str] | None = None,
    **_: Any,
) -> list[float]:
    """For TRL's `GRPOTrainer(reward_funcs=reward)`, on the `grpo` export."""
    rows = zip(
        map(text_of, completions), answer, options, puzzle or [""] * len(answer), strict=True
    )
    return [score(*row) for row in rows]


def compute_score(
    data_source: str, solution_str: str, ground_truth: str, extra_info: Mapping[str, Any], **_: Any
) -> float:
    """For verl's `reward.custom_reward_function`, on the `verl` export."""
    return score(solution_str, ground_truth, extra_info["options"], extra_info.get("puzzle"))


def score(reply: str, answer: str, options: Sequence[str], puzzle: str | None = None) -> float:
    """`puzzle` is from `reward_columns`, for a question whose reply only its puzzle can judge."""
    if puzzle:
        record = _record_of(puzzle)
        return record.reward(Question("", answer, ()), reply)
    return float(read_final_answer(reply, list(dict.fromkeys([*options, answer]))) == answer)


def reward_columns(record: Record, question: Question) -> dict[str, Any]:
    """What a row must carry for its replies to be scored."""
    puzzle = b""
    if not question.options and record.puzzle:
        puzzle = orjson.dumps({"domain": record.domain, **record.puzzle.record_fields()})
    return {"answer": question.answer, "options": list(question.options), "puzzle": puzzle.decode()}


def text_of(completion: Completion) -> str:
    return completion if isinstance(completion, str) else completion[-1].get("content") or ""


@lru_cache(maxsize=256)
def _record_of(puzzle: str) -> Record:
    return Record.from_dict(orjson.loads(puzzle))
