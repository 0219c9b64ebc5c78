"""The back end for local/ models."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from tomworld.errors import ModelError
from tomworld.models.embedded.source import find_source
from tomworld.models.protocol import Reply, Request
from tomworld.models.settings import Settings, available_threads

if TYPE_CHECKING:
    from tomworld.models.embedded.engine import Engine

DEFAULT_LENGTH = 256
REPLY_VERSION = 1
"""Part of the cache key. Raise it with any change to how prompts are built or options scored."""


class EmbeddedBackend:
    """Each request is its own pass, so that no reply depends on the rest of its batch."""

    priced = False

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = f"local/{name}"
        self._source = find_source(name)
        self._settings = settings
        self.concurrency = settings.threads or available_threads()
        self._stop = threading.Event()
        self._engine: Engine | None = None

    def identity(self, request: Request) -> object:
        task = request.options or (self._length(request), self._settings.temperature_for(request))
        asked = [request.examples, request.prompt, request.sample, task]
        return ["local", REPLY_VERSION, self._source.identity, self._settings.prompt_limit, asked]

    def former_reply(
        self, request: Request, look_up: Callable[[object], Reply | None]
    ) -> Reply | None:
        return None

    def start(self) -> None:
        if self._engine:
            return
        from tomworld.models.embedded.bart import Bart
        from tomworld.models.embedded.llama import Llama
        from tomworld.models.embedded.store import converted, is_entailment_folder
        from tomworld.models.embedded.t5 import T5

        folder = converted(self._source)
        encoder_decoder = Bart if is_entailment_folder(folder) else T5
        kind = Llama if any(folder.glob("vocabulary.*")) else encoder_decoder
        try:
            self._engine = kind(folder, self.concurrency, self._settings.prompt_limit, self._stop)
        except (OSError, RuntimeError, ValueError) as error:
            raise ModelError(f"Cannot load {self.name} from {folder}: {error}") from error

    def answer(self, request: Request) -> Reply:
        engine = self._engine
        if not engine:
            raise ModelError(f"{self.name} was closed")
        if request.options:
            return engine.choose(request)
        return engine.write(request, self._length(request), self._settings.temperature_for(request))

    def close(self) -> None:
        self._stop.set()
        self._engine = None

    def _length(self, request: Request) -> int:
        return self._settings.max_tokens or request.length or DEFAULT_LENGTH
