"""All randomness starts here, so that a result depends on its seed and its place alone."""

from collections.abc import Sequence
from hashlib import blake2b
from random import Random
from typing import TypeVar

T = TypeVar("T")


def digest(*parts: object) -> str:
    """A short hash of strings, numbers and tuples of them, the same in every process."""
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def random_for(seed: int | str, stage: str, *index: int | str) -> Random:
    return Random(int(digest(seed, stage, *index), 16))


def pick(random: Random, choices: Sequence[T]) -> T:
    """`random.choice`, which is several times slower, and sampling does little else."""
    return choices[int(random.random() * len(choices))]
