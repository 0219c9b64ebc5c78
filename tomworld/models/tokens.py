"""Token counts without the model's tokenizer."""

from math import ceil

from tomworld.models.protocol import Reply, Request

CHARACTERS_PER_TOKEN = 4

_LEAST_TOKENS_PER_WORD = 0.75
"""Tokenizers give a word at least one token, so this leaves a wide margin."""
_SMALLEST_CONTEXT = 128
_DEFAULT_CONTEXT = 2048


def estimate_tokens(text: str) -> int:
    return ceil(len(text) / CHARACTERS_PER_TOKEN)


def estimate_prompt_tokens(request: Request) -> int:
    return estimate_tokens(_whole_prompt(request))


def was_shortened(request: Request, reply: Reply) -> bool:
    """Whether the endpoint counted so few tokens that it cannot have read the whole prompt."""
    words = len(_whole_prompt(request).split())
    # Some proxies report a small fixed count. For a prompt that fits any default context, that
    # is likelier than a context so small.
    is_believable = reply.prompt_tokens >= _SMALLEST_CONTEXT or words > _DEFAULT_CONTEXT
    return is_believable and 0 < reply.prompt_tokens < _LEAST_TOKENS_PER_WORD * words


def _whole_prompt(request: Request) -> str:
    return "\n".join([*(text for pair in request.examples for text in pair), request.prompt])
