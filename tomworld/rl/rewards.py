"""Rewards for reinforcement learning: 1 for the right final answer, and 0 for anything else."""

from collections.abc import Mapping, Sequence
from typing import Any

from tomworld.grading import read_final_answer

Completion = str | Sequence[Mapping[str, Any]]


def reward(
    completions: Sequence[Completion],
    answer: Sequence[str],
    options: Sequence[Sequence[str]],
    **_: Any,
) -> list[float]:
    """For TRL's `GRPOTrainer(reward_funcs=reward)`, on the `grpo` export."""
    replies = [c if isinstance(c, str) else c[-1].get("content") or "" for c in completions]
    return [_score(*row) for row in zip(replies, answer, options, strict=True)]


def compute_score(
    data_source: str, solution_str: str, ground_truth: str, extra_info: Mapping[str, Any], **_: Any
) -> float:
    """For verl's `custom_reward_function`, on the `verl` export."""
    return _score(solution_str, ground_truth, extra_info["options"])


def _score(reply: str, answer: str, options: Sequence[str]) -> float:
    return float(read_final_answer(reply, list(dict.fromkeys([*options, answer]))) == answer)
