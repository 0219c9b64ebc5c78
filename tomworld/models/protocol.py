"""What tomworld asks of a language model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, Protocol

from tomworld.errors import TomworldError
from tomworld.models.checks import check_at_least, count_at_least

NO_RESOURCES = "insufficient_system_resource"
"""The one refusal that is never cached, because the same call may work later."""


@dataclass(frozen=True, slots=True)
class Request:
    prompt: str
    options: tuple[str, ...] = ()
    """For a closed question. A back end that can score them replies with the likeliest."""
    examples: tuple[tuple[str, str], ...] = ()
    """(prompt, reply) pairs that come first, as earlier turns of a chat."""
    length: int | None = None
    """About how many tokens a full reply needs. It bounds embedded models, which may ramble."""
    temperature: float | None = None
    """For a caller that needs varied replies. The user's own setting comes before it."""
    sample: int = 0
    """The index of a repeated sample. It seeds the draw and is part of the cache key."""
    schema: Mapping[str, Any] | None = None
    """A JSON schema for the reply, enforced where the back end can."""

    def __post_init__(self) -> None:
        if not isinstance(self.prompt, str):
            raise TomworldError(f"`prompt` must be a string, not {self.prompt!r:.60}")
        if (options := _strings(self.options or ())) is None:
            raise TomworldError(f"`options` must be a list of strings, not {self.options!r:.60}")
        examples = self.examples or ()
        pairs = tuple(map(_strings, examples)) if isinstance(examples, Iterable) else (None,)
        if not all(pair and len(pair) == 2 for pair in pairs):
            raise TomworldError("`examples` must be a list of (prompt, reply) pairs of strings")
        if not isinstance(self.schema, Mapping | None):
            raise TomworldError(f"`schema` must be a JSON schema, not {self.schema!r:.60}")
        check_at_least("temperature", self.temperature, 0)
        object.__setattr__(self, "options", options)
        object.__setattr__(self, "examples", pairs)
        object.__setattr__(self, "length", count_at_least("length", self.length, 1))
        object.__setattr__(self, "sample", count_at_least("sample", self.sample, -inf) or 0)


def _strings(values: object) -> tuple[str, ...] | None:
    """None for anything but a list of strings. One string is not a list of its letters."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return None
    listed = tuple(values)
    return listed if all(isinstance(value, str) for value in listed) else None


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    probabilities: Mapping[str, float] | None = None
    """Of each of the request's options, summing to 1, where the back end gives them.

    An entailment model gives each option's own probability of following from the prompt.
    """
    truncated: bool = False
    """The token limit ended the reply, so it holds no answer."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    reasoning: str = ""
    """Thinking that came apart from the text. It is kept for the record, and never graded."""
    refusal: str = ""
    """Why there is no text, if a content filter, the model or the service withheld the reply."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        """One reply for each request, in order. Several threads may call this at once."""
        ...
