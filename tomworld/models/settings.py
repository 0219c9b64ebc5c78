"""How a model is called, and where its files go."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from tomworld.errors import TomworldError
from tomworld.models.checks import check_at_least as check_at_least
from tomworld.models.checks import count_at_least
from tomworld.models.protocol import Request
from tomworld.seeds import random_for

MAX_CONCURRENCY = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    max_tokens: int | None = None
    """By default none is sent to an endpoint. Embedded: the request's `length`, or else 256."""
    temperature: float | None = None
    """By default the request's, or else 0."""
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    """Further fields for each call to an endpoint. They replace tomworld's own."""
    concurrency: int = 8
    """Calls to an endpoint in flight at once."""
    base_url: str | None = field(default=None, repr=False)  # It may hold a password.
    prompt_limit: int | None = None
    """Tokens, for embedded models. By default the model's context, or 2,048 if it states none."""
    cache: bool = True
    threads: int | None = None
    """For embedded models. By default OMP_NUM_THREADS, or else every available core."""

    def __post_init__(self) -> None:
        for name in ("max_tokens", "concurrency", "prompt_limit", "threads"):
            object.__setattr__(self, name, count_at_least(name, getattr(self, name), 1))
        check_at_least("temperature", self.temperature, 0)
        if self.concurrency is None or self.concurrency > MAX_CONCURRENCY:
            raise TomworldError(f"`concurrency` must be from 1 to {MAX_CONCURRENCY}")
        for name in ("reasoning_effort", "base_url"):
            if not isinstance(getattr(self, name), str | None):
                raise TomworldError(f"`{name}` must be a string")
        if self.cache not in (True, False, None):
            raise TomworldError(f"`cache` must be True or False, not {self.cache!r}")
        try:
            json.dumps({**self.extra_body}, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise TomworldError(f"`extra_body` must be a JSON object: {error}") from None

    def temperature_for(self, request: Request) -> float:
        return float((request.temperature or 0) if self.temperature is None else self.temperature)


def seed_for(request: Request) -> int:
    return random_for(request.sample, "reply", request.prompt).getrandbits(31)


def chat_for(request: Request) -> list[dict[str, str]]:
    messages = []
    for prompt, reply in request.examples:
        messages += [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]
    return [*messages, {"role": "user", "content": request.prompt}]


def available_threads() -> int:
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    if wanted.isdecimal() and int(wanted) > 0:
        return int(wanted)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def cache_dir() -> Path:
    return Path(os.environ.get("TOMWORLD_CACHE_DIR") or user_cache_path("tomworld")).expanduser()


def models_dir() -> Path:
    return Path(os.environ.get("TOMWORLD_MODELS_DIR") or cache_dir() / "models").expanduser()
