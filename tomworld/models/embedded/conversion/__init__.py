"""Hugging Face checkpoints to CTranslate2 models, without torch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress
from safetensors import SafetensorError

from tomworld.errors import ModelError
from tomworld.models.embedded.conversion.bart import bart_spec, entailment_label
from tomworld.models.embedded.conversion.llama import llama_spec
from tomworld.models.embedded.conversion.t5 import t5_spec
from tomworld.models.embedded.conversion.weights import Config, Weights
from tomworld.models.embedded.source import HOW_TO_SERVE, read_json
from tomworld.models.embedded.vocabulary import Vocabulary

Converter = Callable[[Config, Weights, list[str]], Any]


def converter_for(config: Config, name: str) -> Converter:
    kind = config.get("model_type", "unknown")
    if "quantization_config" in config:
        kind = f"quantized {kind}"
    if kind == "bart" and entailment_label(config) is not None:
        return bart_spec
    if kind not in ("t5", "llama"):
        raise ModelError(
            f"{name} has the architecture {kind!r}, and tomworld converts only T5 and Llama. "
            + HOW_TO_SERVE
        )
    return t5_spec if kind == "t5" else llama_spec


def convert(folder: Path, target: Path, name: str) -> None:
    config = read_json(folder / "config.json")
    converter = converter_for(config, name)
    if ends := read_json(folder / "generation_config.json").get("eos_token_id"):
        config["eos_token_id"] = ends
    vocabulary = Vocabulary(folder)
    try:
        tokens = vocabulary.names(range(config["vocab_size"]))
        with Progress(console=Console(stderr=True), redirect_stdout=False) as bar:
            task = bar.add_task(f"Converting {escape(name)} (once)", total=1)
            weights = Weights(folder, lambda share: bar.update(task, completed=share))
            spec = converter(config, weights, tokens)
            spec.validate()
            spec.optimize()
            spec.save(str(target))
            bar.update(task, completed=1)
    except KeyError as error:
        raise ModelError(f"Cannot convert {name}: {error} is missing or unsupported") from error
    except (SafetensorError, ValueError) as error:
        raise ModelError(f"Cannot convert {name}: {error}") from error
