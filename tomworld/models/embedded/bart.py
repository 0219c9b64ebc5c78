"""BART entailment models, such as facebook/bart-large-mnli."""

import threading
from math import exp
from pathlib import Path
from typing import Any, NoReturn

import ctranslate2

from tomworld.errors import ModelError, PromptTooLong
from tomworld.models.embedded.engine import Engine
from tomworld.models.protocol import Reply, Request


class Bart(Engine):
    def __init__(
        self, folder: Path, threads: int, prompt_limit: int | None, stop: threading.Event
    ) -> None:
        super().__init__(folder, prompt_limit, stop)
        self._limit = min(self._limit, self._config["context_length"])
        self._model = ctranslate2.Translator(
            str(folder), compute_type="int8", inter_threads=threads, intra_threads=1
        )

    def choose(self, request: Request) -> Reply:
        """Each option is a statement, and gets the probability that the prompt entails it."""
        start, end = self._config["bos_token"], self._config["eos_token"]
        tokens = self._vocabulary.plain_tokens
        premise = [start, *tokens(request.prompt), end, end]
        pairs = [[*premise, *tokens(o), end] for o in request.options]
        longest = max(map(len, pairs))
        if longest > self._limit:
            raise PromptTooLong(
                f"A passage of {longest:,} tokens is over the judge's limit of {self._limit:,}"
            )
        label = self._vocabulary.names([self._config["entailment"]])
        targets = [pair[:-1] + label for pair in pairs]
        results = self._model.score_batch(pairs, targets, max_input_length=0)
        entailed = {
            option: exp(result.log_probs[len(pair) - 1])
            for option, pair, result in zip(request.options, pairs, results, strict=True)
        }
        return Reply(max(entailed, key=entailed.__getitem__), entailed, False, sum(map(len, pairs)))

    def _prompt(self, *_: Any, **__: Any) -> NoReturn:
        raise ModelError("An entailment model cannot write. Use it as `judge`")

    _predictor = _generate = _prompt
