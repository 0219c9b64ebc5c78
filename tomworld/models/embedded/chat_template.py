"""A model's own chat template. It comes with the download, so it runs in a sandbox."""

from pathlib import Path
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tomworld.errors import ModelError
from tomworld.models.embedded.source import read_json

_BASE_MODEL = "{{ bos_token }}{% for message in messages %}{{ message.content }}\n{% endfor %}"


class ChatTemplate:
    def __init__(self, folder: Path) -> None:
        config = read_json(folder / "tokenizer_config.json")
        file = folder / "chat_template.jinja"
        source = file.read_text("utf-8") if file.is_file() else config.get("chat_template")
        if isinstance(source, list):
            source = {entry["name"]: entry["template"] for entry in source}.get("default")
        tokens = {
            name: token["content"] if isinstance(token, dict) else token or ""
            for name, token in config.items()
            if name.endswith("_token")
        }
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        try:
            self._template = sandbox.from_string(
                source or _BASE_MODEL, globals={**tokens, "raise_exception": _refuse}
            )
        except TemplateError as error:
            raise ModelError(f"Cannot read the chat template in {folder}: {error}") from error

    def render(self, messages: list[dict[str, str]]) -> str:
        try:
            return self._template.render(messages=messages, add_generation_prompt=True)
        except TemplateError as error:
            raise ModelError(f"The model's chat template failed: {error}") from error


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
