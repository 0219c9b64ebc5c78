"""Importing this registers the reasoning-gym data set "tomworld", and "tomworld_KIND" for each
other kind of puzzle, each with a curriculum."""

from dataclasses import dataclass, field, make_dataclass
from typing import Any

from tomworld.errors import missing_extra
from tomworld.puzzles import DOMAINS
from tomworld.puzzles.difficulty import top_level
from tomworld.puzzles.domain import DEFAULT_DOMAIN
from tomworld.rl.environment import Environment
from tomworld.rl.rewards import reward_columns, score

try:
    from reasoning_gym.coaching import BaseCurriculum, ScalarAttributeDefinition
    from reasoning_gym.dataset import ProceduralDataset
    from reasoning_gym.factory import register_dataset
except ImportError:
    raise missing_extra("reasoning-gym", "The reasoning-gym data set") from None


@dataclass
class Config:
    domain: str = DEFAULT_DOMAIN
    options: dict[str, Any] = field(default_factory=dict)
    level: int | None = None
    split: str = "train"
    seed: int | None = None
    size: int = 500


class Dataset(ProceduralDataset):
    def __init__(self, config: Config) -> None:
        super().__init__(config=config, seed=config.seed, size=config.size)
        self._environment = Environment(
            config.domain, config.options, seed=self.seed, split=config.split, level=config.level
        )

    def __getitem__(self, idx: int) -> dict[str, Any]:
        item = self._environment.item(idx)
        columns = reward_columns(item.record, item.question)
        source = {"source_dataset": _name(self.config.domain), "source_index": idx}
        metadata = {**source, "difficulty": {"level": item.level}, **columns}
        return {"question": item.prompt, "answer": columns["answer"], "metadata": metadata}

    def score_answer(self, answer: str | None, entry: dict[str, Any]) -> float:
        metadata = entry["metadata"]
        return score(answer or "", entry["answer"], metadata["options"], metadata["puzzle"])


def _name(domain: str) -> str:
    return "tomworld" if domain == DEFAULT_DOMAIN else f"tomworld_{domain}"


def _register(domain: str, top: int) -> None:
    config = make_dataclass("Config", [("domain", str, domain)], bases=(Config,))

    class Curriculum(BaseCurriculum):
        def __init__(self) -> None:
            super().__init__(_name(domain), config)
            levels = list(range(1, top + 1))
            self._define_attributes(
                ScalarAttributeDefinition(name="level", field_name="level", levels=levels)
            )

    register_dataset(_name(domain), Dataset, config, Curriculum if top else None)


for _domain, _kind in DOMAINS.items():
    _register(_domain, top_level(_kind))
