"""An environment as the data set and the reward of TRL's `GRPOTrainer`."""

from collections.abc import Iterator, Sequence
from typing import Any

from tomworld.errors import missing_extra
from tomworld.rl.environment import Environment
from tomworld.rl.rewards import Completion, reward, reward_columns


def for_grpo(environment: Environment) -> dict[str, Any]:
    """The trainer's `train_dataset` and `reward_funcs`. The rewards move the curriculum."""
    try:
        from datasets import IterableDataset
    except ImportError:
        raise missing_extra("trl", "A stream for TRL") from None

    def rows() -> Iterator[dict[str, Any]]:
        for item in environment:
            prompt = [{"role": "user", "content": item.prompt}]
            columns = reward_columns(item.record, item.question)
            yield {"prompt": prompt, "level": item.level or 0, **columns}

    def correct(completions: Sequence[Completion], level: list[int], **columns: Any) -> list[float]:
        rewards = reward(completions, **columns)
        for own, earned in zip(level, rewards, strict=True):
            environment.observe(own, earned)
        return rewards

    return {"train_dataset": IterableDataset.from_generator(rows), "reward_funcs": correct}
