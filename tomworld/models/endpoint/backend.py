"""The back end for openai/ models."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from tomworld.errors import ModelError
from tomworld.models.endpoint.address import OPENAI_HOST, find_address
from tomworld.models.endpoint.body import Body, body_for
from tomworld.models.endpoint.keys import find_key
from tomworld.models.protocol import Reply, Request
from tomworld.models.settings import Settings
from tomworld.models.tokens import was_shortened

if TYPE_CHECKING:
    from tomworld.models.endpoint.connection import Connection

_FORMER_MAX_TOKENS = 16_384

_open_hosts: "WeakKeyDictionary[EndpointBackend, str]" = WeakKeyDictionary()
"""The hosts of a run are those of the models that are loaded and not yet closed."""
_hosts_lock = threading.Lock()


class EndpointBackend:
    priced = True

    def __init__(self, spec: str, settings: Settings, role: str) -> None:
        self._address = find_address(spec, settings.base_url, role)
        self._settings, self._role = settings, role
        self._connection: Connection | None = None
        self.name = self._address.name
        self.concurrency = settings.concurrency
        with _hosts_lock:
            _open_hosts[self] = self._address.host

    def identity(self, request: Request) -> object:
        return self._identity(request, body_for(request, self._address.model, self._settings))

    def former_reply(
        self, request: Request, look_up: Callable[[object], Reply | None]
    ) -> Reply | None:
        """Release 0.1.0 always sent a token limit, and never a strict schema."""
        body = body_for(replace(request, schema=None), self._address.model, self._settings)
        extra = self._settings.extra_body
        if not {"max_tokens", "max_completion_tokens"} & extra.keys():
            body.setdefault("max_tokens", _FORMER_MAX_TOKENS)
        if request.schema is not None and "response_format" not in extra:
            named = {"name": "reply", "schema": dict(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        reply = look_up(self._identity(request, body))
        # Without that limit, or with a larger context, such a call can now go better.
        if reply and (reply.truncated or was_shortened(request, reply)):
            return None
        return reply

    def start(self) -> None:
        """The key is chosen only now, when the run's other models have been loaded too."""
        if self._connection:
            return
        with _hosts_lock:
            key = find_key(self._address, self._role, list(_open_hosts.values()))
        if self._address.host == OPENAI_HOST and not key.value:
            raise ModelError(
                f"{self.name} needs a key ({key.advice()}), or a server of your own in `base_url`"
            )
        from tomworld.models.endpoint.connection import Connection

        self._connection = Connection(self._address, key, self._settings)

    def answer(self, request: Request) -> Reply:
        assert self._connection
        return self._connection.answer(request)

    def close(self) -> None:
        with _hosts_lock:
            _open_hosts.pop(self, None)
        if self._connection:
            self._connection.close()

    def _identity(self, request: Request, body: Body) -> object:
        where = [self._address.url, self._address.query]
        return ["openai", where, sorted(body.items()), request.options, request.sample]
