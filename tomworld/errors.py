"""Errors whose message is written for the user, in one line."""

import logging
from collections.abc import Collection
from functools import cache

from pydantic import ValidationError


class TomworldError(Exception):
    """Bad input or a failed run. The message names the cause."""


class StoryError(TomworldError):
    """An action that the rules do not allow."""


class RequirementsError(TomworldError):
    """Requirements that no story meets."""


class ModelError(TomworldError):
    """A model that cannot be loaded or reached, or that gives no usable reply."""


class PromptTooLong(ModelError):
    """A prompt beyond the model's limit. Prompts are never cut."""


class LimitReached(TomworldError):
    """The next model call would pass `--max-calls` or `--max-cost`."""


# Pydantic words these in Python's terms, and users write JSON or TOML.
_PLAIN_CAUSES = {
    "tuple_type": "Input should be a list",
    "model_type": "Input should be an object with named fields",
    "dataclass_type": "Input should be an object with named fields",
    "extra_forbidden": "unknown field",
}


def explain(error: ValidationError) -> str:
    """The first of pydantic's complaints, as `field: cause`."""
    first = error.errors()[0]
    field = ".".join(str(part) for part in first["loc"])
    cause = _PLAIN_CAUSES.get(first["type"]) or first["msg"].removeprefix("Value error, ")
    return f"{field}: {cause}" if field else cause


def one_of(flag: str, name: str, known: Collection[str]) -> str:
    """The known name, whatever its letter case and hyphens: "Hi-ToM" is "hitom"."""
    for choice in known:
        if _letters(choice) == _letters(name):
            return name if name in known else choice
    raise TomworldError(f"{flag} must be one of {', '.join(known)}, not {name!r}")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


@cache
def say_once(message: str) -> None:
    logging.getLogger("tomworld").warning(message)


def missing_extra(extra: str, purpose: str) -> TomworldError:
    return TomworldError(
        f'{purpose} needs the {extra} extra. In a clone of tomworld, run: pip install ".[{extra}]"'
    )
