"""Reads a chat completion, as loosely as servers write them."""

import math
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from tomworld.models.protocol import Reply, Request

_WRAPPING = " \t\r\n.,!*\"'`"
_ARTICLES = ("the", "a", "an", "in")
_UNSURE = 0.01
"""The probability past which a token that starts several options spoils the estimate."""


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: Any = None
    error: Any = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class _Token(BaseModel):
    token: str
    logprob: float = Field(le=1)


class _Step(_Token):
    top_logprobs: list[_Token]


class _Logprobs(BaseModel):
    content: list[_Step]


def read_reply(answer: Any, request: Request) -> Reply | None:
    """None if the answer holds no reply, although its status was 200."""
    try:
        completion = Completion.model_validate(answer)
    except ValidationError:
        return None
    choice = completion.choices[0]
    if answer.get("error") or choice.error or choice.finish_reason == "error":
        return None
    content = choice.message.content or ""
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    text = _valid(content)
    reasoning = _valid(str(choice.message.reasoning_content or choice.message.reasoning or ""))
    truncated = choice.finish_reason == "length"
    probabilities = None if truncated else _probabilities(text, choice.logprobs, request.options)
    usage = completion.usage or _Usage()
    # Without counts, estimate them: `max_cost` must still stop the run.
    asked = len(request.prompt) + sum(len(a) + len(b) for a, b in request.examples)
    tokens_in = math.ceil(asked / 4) if usage.prompt_tokens is None else usage.prompt_tokens
    tokens_out = usage.completion_tokens
    if tokens_out is None:
        tokens_out = math.ceil(len(text + reasoning) / 4)
    # Some servers count thinking only in the total.
    tokens_out = max(tokens_out, (usage.total_tokens or 0) - tokens_in)
    return Reply(text, probabilities, truncated, tokens_in, tokens_out, reasoning)


def _valid(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file can."""
    return text.encode(errors="replace").decode()


def _probabilities(text: str, logprobs: Any, options: Sequence[str]) -> dict[str, float] | None:
    """Of the options, from the token at which a reply that is just one option chooses it."""
    try:
        steps = _Logprobs.model_validate(logprobs).content
    except ValidationError:
        return None
    written = ""
    for step in steps:
        chosen = _started(written + step.token, options)
        if len(chosen) == 1 and _bare(text) == _bare(chosen[0]):
            return _shares(written, step, options)
        if not chosen and _bare(written + step.token):
            return None
        if any(_is_likely_rival(written, step, token, options) for token in step.top_logprobs):
            return None
        written += step.token
    return None


def _is_likely_rival(written: str, step: _Step, token: _Token, options: Sequence[str]) -> bool:
    """Whether `token` was likely in place of the written one, and starts other options."""
    started = _started(written + token.token, options)
    taken = _started(written + step.token, options)
    return bool(started) and started != taken and math.exp(token.logprob) > _UNSURE


def _shares(written: str, step: _Step, options: Sequence[str]) -> dict[str, float] | None:
    totals = dict.fromkeys(options, 0.0)
    others = [token for token in step.top_logprobs if token.token != step.token]
    for token in (step, *others):
        started = _started(written + token.token, options)
        if len(started) == 1:
            totals[started[0]] += math.exp(token.logprob)
        elif started and math.exp(token.logprob) > _UNSURE:
            return None
    total = sum(totals.values())
    return {option: value / total for option, value in totals.items()} if others and total else None


def _started(text: str, options: Sequence[str]) -> list[str]:
    start = _bare(text)
    return [option for option in options if start and _bare(option).startswith(start)]


def _bare(text: str) -> str:
    words = text.strip(_WRAPPING).casefold().split()
    while words and words[0] in _ARTICLES:
        words.pop(0)
    return " ".join(words)
