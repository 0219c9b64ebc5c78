"""Reads an endpoint's error. Each service has its own shape and its own words for one cause."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum
from typing import Any


class Cause(Enum):
    """Each with the words that services use for it, in a message or a code. The first one wins."""

    OUT_OF_QUOTA = r"insufficient_quota"
    RATE_LIMIT = r"tokens per (min|day)|\bTPM\b|rate_limit_exceeded"
    NO_RESOURCES = r"insufficient_system_resource"
    FILTERED = (
        r"content[ _]?(filter|policy|management policy|exists risk)|ResponsibleAIPolicy"
        r"|data_inspection_failed|(input|prompt) was flagged"
    )
    CUT_OFF = r"(could not|couldn't|unable to) (finish|complete).*(max_\w*tokens|output limit)"
    TOO_LONG = (
        # llama.cpp's "Context size has been exceeded" means that parallel calls filled its memory.
        r"context[ _-]?(length|size(?! has been exceeded)|window|limit|overflow)"
        r"|(prompt|input)( is)?[ _]too[ _]long|maximum (model|prompt|sequence) length"
        r"|input token count.*exceeds|reduce the length of the (messages|prompt)"
        r"|inputs.? tokens.*must be <=|inputs.? must have less than|exceeded model token limit"
        r"|range of input length|too many (input )?tokens:|string_above_max_length"
    )
    NOT_CHAT = r"v1/responses|responses api|unsupported_api_for_model|not a chat model"


@dataclass(frozen=True, slots=True)
class Complaint:
    status: int
    message: str
    param: str
    """The field that the endpoint blames, if it says."""
    cause: Cause | None
    wait: float
    """The seconds that the endpoint asks for before another try."""

    def __str__(self) -> str:
        return f"answered {self.status}{' with no reply' * (self.status == 200)}: {self.message}"


def read_complaint(status: int, body: Any, retry_after: str = "") -> Complaint:
    found: dict[str, list[str]] = {}
    for name, value in _fields(body):
        found.setdefault(name, []).append(value)

    def values(*names: str) -> list[str]:
        return list(dict.fromkeys(value for name in names for value in found.get(name, ())))

    messages = values("message", "error", "raw", "detail", "msg", "finish_reason")
    # In tomworld's own messages, backticks mark its arguments.
    message = (": ".join(messages) or str(body)).replace("`", "'")
    words = " ".join([message, *values("code", "type")])
    cause = next((cause for cause in Cause if re.search(cause.value, words, re.I)), None)
    if status == 429 and cause is not Cause.OUT_OF_QUOTA:
        cause = Cause.RATE_LIMIT
    if status == 413 and not cause:
        cause = Cause.TOO_LONG
    wait = max(map(_seconds, [retry_after, *values("retryDelay")]))
    return Complaint(status, message, next(iter(values("param")), ""), cause, wait)


def _fields(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Every text in an error, however deep. A gateway passes on its provider's as a JSON string."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict):
        for inner_name, inner in value.items():
            if inner_name not in ("input", "flagged_input"):  # These repeat the prompt.
                yield from _fields(inner, inner_name)
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(inner, name)
    elif isinstance(value, str) and value:
        yield name, value


def _seconds(wait: str) -> float:
    """From "2", "2.5s" or a date."""
    with suppress(ValueError):
        return max(0, float(wait.removesuffix("s")))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(wait).timestamp() - time.time())
    return 0
