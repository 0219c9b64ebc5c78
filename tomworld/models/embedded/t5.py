"""Encoder-decoder models."""

from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from tomworld.models.embedded.engine import Engine, softmax
from tomworld.models.embedded.option_scores import Predict, Tokens
from tomworld.models.protocol import Request


class T5(Engine):
    def _load(self, folder: Path, threads: int) -> None:
        self._model = ctranslate2.Translator(
            str(folder), compute_type="int8", inter_threads=threads, intra_threads=1
        )

    def _prompt(self, request: Request) -> list[str]:
        shown = [f"{prompt}\n{reply}" for prompt, reply in request.examples]
        text = "\n\n".join([*shown, request.prompt])
        return self._vocabulary.framed(self._vocabulary.plain_tokens(text))

    def _predictor(self, request: Request, prompt: list[str]) -> Predict:
        def predict(start: Tokens) -> list[Sequence[float]]:
            [result] = self._model.translate_batch(
                [prompt],
                [self._vocabulary.names(start)] if start else None,
                beam_size=1,
                max_input_length=0,
                min_decoding_length=0,
                max_decoding_length=len(start) + 1,
                return_logits_vocab=True,
            )
            return [softmax(step) for step in result.logits[0]]

        return predict

    def _generate(
        self, request: Request, prompt: list[str], length: int, temperature: float
    ) -> tuple[list[str], bool]:
        [result] = self._model.translate_batch(
            [prompt], max_input_length=0, max_decoding_length=length, **self._decoding(temperature)
        )
        tokens = result.hypotheses[0]
        return tokens, tokens[-1] == self._config["eos_token"]
