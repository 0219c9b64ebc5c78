"""What a config would take, worked out from a few sampled stories and no model call."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any, NamedTuple

from tomworld.datasets.config import Config, Infill, Search, without_secrets
from tomworld.datasets.config_file import ConfigLike, read_config
from tomworld.datasets.grid import find_cells
from tomworld.infill.pipeline import narrate
from tomworld.models import Meter, Reply, Request, Settings, load_model
from tomworld.puzzles.record import Record

_EXAMPLES = 3
_LETTERS_PER_TOKEN = 4
_ANSWER_TOKENS = 5
_MOST_QUESTIONS = 9
_USUAL_DRAFTS = 2
_PASSAGE_TOKENS = 50
_CHECKS_PER_DRAFT, _MOST_CHECKS, _CHECK_TOKENS = 4, 12, 150
_CONTEXT_TOKENS, _MOST_CALLS_PER_CONTEXT = 400, 200


class _Need(NamedTuple):
    role: str
    calls: float
    most_calls: float
    prompt_tokens: float
    """Of one call, as are the next."""
    completion_tokens: float


def project(config: ConfigLike, *, meter: Meter | None = None) -> dict[str, Any]:
    """Calls, tokens and cost at the meter's prices, in all and for each role, with an empty cache.

    Tokens are estimated from letters, and leave out a reasoning model's thinking.
    """
    recipe = read_config(config)
    for role, name in recipe.models.items():
        if not name.startswith("openai/"):  # Those would need their keys.
            load_model(name, Settings(cache=False), role=role).close()  # It only checks the name.
    contexts = recipe.read_contexts()
    cells, skipped = find_cells(recipe, contexts)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    questions = 0
    for need in _inventing(recipe):
        totals[need.role].update(_amounts(need, 1))
    for cell in cells:
        examples = list(cell.sample(_EXAMPLES, "projection", contexts))
        times = cell.wanted / len(examples)
        for record in examples:
            questions += round(times * len(record.questions))
            for need in _needs(recipe, record):
                totals[need.role].update(_amounts(need, times))
    roles = {
        role: {
            "model": without_secrets(name),
            **totals[role],
            "cost": _cost(name, totals[role], meter),
        }
        for role, name in recipe.models.items()
    }
    costs = [role["cost"] for role in roles.values()]
    total = sum(totals.values(), Counter[str]())
    return {
        "cells": len(cells),
        "skipped_cells": skipped,
        "stories": sum(cell.wanted for cell in cells),
        "questions": questions,
        **{name: total[name] for name in _Need._fields[1:]},
        "cost": None if None in costs else sum(costs),
        "roles": roles,
    }


def _amounts(need: _Need, times: float) -> dict[str, int]:
    calls = need.calls * times
    return {
        "calls": ceil(calls),
        "most_calls": ceil(need.most_calls * times),
        "prompt_tokens": ceil(calls * need.prompt_tokens),
        "completion_tokens": ceil(calls * need.completion_tokens),
    }


def _cost(model: str, counts: Counter[str], meter: Meter | None) -> Any:
    """None where it has a price, and none was given."""
    if model.startswith("local/"):
        return 0.0
    if not meter or meter.input_price is None or meter.output_price is None:
        return None
    prompts = counts["prompt_tokens"] * meter.input_price
    return (prompts + counts["completion_tokens"] * meter.output_price) / 1e6


def _inventing(config: Config) -> Iterator[_Need]:
    if config.contexts and config.contexts.model:
        count = config.contexts.count
        most = count * _MOST_CALLS_PER_CONTEXT
        yield _Need("inventor", count * _USUAL_DRAFTS, most, _CONTEXT_TOKENS, _CONTEXT_TOKENS)
        yield _Need("context_judge", most / 4, most, _CHECK_TOKENS, _ANSWER_TOKENS)


def _needs(config: Config, record: Record) -> Iterator[_Need]:
    if config.search:
        yield _searching(config.search, record)
    if config.infill:
        yield from _narrating(config.infill, record)


def _searching(search: Search, record: Record) -> _Need:
    assert record.puzzle
    asked = len(record.puzzle.panel().probes) + 1
    most = max(asked, _MOST_QUESTIONS)
    tokens = len(record.prompt(record.questions[-1], rules=search.rules)) / _LETTERS_PER_TOKEN
    return _Need("target", search.budget * asked, search.budget * most, tokens, _ANSWER_TOKENS)


def _narrating(infill: Infill, record: Record) -> Iterator[_Need]:
    listener = _Listener(infill.narrator)
    options: dict[str, Any] = {"style": infill.style, "tries": 1, "candidates": 1}
    list(narrate([record], narrator=listener, judge=_Listener("judge"), **options))
    passages = len(listener.sizes)
    most = passages * infill.tries * infill.candidates
    drafts = min(passages * _USUAL_DRAFTS, most)
    tokens = sum(listener.sizes) / passages / _LETTERS_PER_TOKEN
    yield _Need("narrator", drafts, most, tokens, _PASSAGE_TOKENS)
    checks = drafts * _CHECKS_PER_DRAFT
    yield _Need("judge", checks, most * _MOST_CHECKS, _CHECK_TOKENS, _ANSWER_TOKENS)


class _Listener:
    """Takes a model's place to measure the prompts that it would get."""

    concurrency = 1

    def __init__(self, name: str) -> None:
        self.name = name
        self.sizes: list[int] = []

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        self.sizes += [len(r.prompt) + sum(len(a + b) for a, b in r.examples) for r in requests]
        return [Reply("") for _ in requests]
