"""A model's own chat template. It comes with the download, so it runs in a sandbox."""

from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.ext import Extension
from jinja2.nodes import Node
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tomworld.errors import ModelError
from tomworld.models.embedded.source import read_json

_BASE_MODEL = "{{ bos_token }}{% for message in messages %}{{ message.content }}\n{% endfor %}"
_TODAY = datetime(2026, 1, 1)
"""For templates that state the date. The real one would change every reply from day to day."""
_OPEN, _CLOSE = "<think>", "</think>"


class _Generation(Extension):
    """`{% generation %}` marks the model's own words for trainers, and changes no text."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


class ChatTemplate:
    def __init__(self, folder: Path) -> None:
        config = read_json(folder / "tokenizer_config.json")
        file = folder / "chat_template.jinja"
        source = file.read_text("utf-8") if file.is_file() else config.get("chat_template")
        if isinstance(source, list):
            source = {entry["name"]: entry["template"] for entry in source}.get("default")
        self._can_think = _CLOSE in (source or "")
        tokens = {
            name: token["content"] if isinstance(token, dict) else token or ""
            for name, token in config.items()
            if name.endswith("_token")
        }
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True,
            lstrip_blocks=True,
            extensions=["jinja2.ext.loopcontrols", _Generation],
        )
        try:
            self._template = sandbox.from_string(
                source or _BASE_MODEL,
                globals={**tokens, "raise_exception": _refuse, "strftime_now": _TODAY.strftime},
            )
        except TemplateError as error:
            raise ModelError(f"Cannot read the chat template in {folder}: {error}") from error

    def render(self, messages: list[dict[str, str]], *, at_once: bool = False) -> str:
        """With `at_once`, the model's next words are its answer, and not its thinking."""
        if not (at_once and self._can_think):
            return self._render(messages, add_generation_prompt=True)
        text = self._render(messages, add_generation_prompt=True, enable_thinking=False)
        if text.rstrip().endswith(_CLOSE):
            return text
        opening = "" if text.rstrip().endswith(_OPEN) else f"{_OPEN}\n"
        return f"{text}{opening}\n{_CLOSE}\n\n"

    def end_of_turn(self) -> str:
        """What the template puts after a reply."""
        turns = [{"role": "user", "content": "?"}, {"role": "assistant", "content": "\0"}]
        return self._render(turns, add_generation_prompt=False).rpartition("\0")[2]

    def _render(self, messages: list[dict[str, str]], **options: Any) -> str:
        try:
            return self._template.render(messages=messages, **options)
        except TemplateError as error:
            raise ModelError(f"The model's chat template failed: {error}") from error


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
