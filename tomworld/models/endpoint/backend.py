"""The back end for openai/ models."""

from typing import TYPE_CHECKING

from tomworld.errors import ModelError
from tomworld.models.endpoint.address import OPENAI_URL, find_address
from tomworld.models.endpoint.body import body_for
from tomworld.models.protocol import Reply, Request
from tomworld.models.settings import Settings

if TYPE_CHECKING:
    from tomworld.models.endpoint.connection import Connection


class EndpointBackend:
    priced = True

    def __init__(self, spec: str, settings: Settings, role: str) -> None:
        self._address = find_address(spec, settings.base_url, role)
        self._settings = settings
        self._connection: Connection | None = None
        self.name = self._address.name
        self.concurrency = settings.concurrency

    def identity(self, request: Request) -> object:
        body = body_for(request, self._address.model, self._settings)
        where = [self._address.url, self._address.query]
        return ["openai", where, sorted(body.items()), request.options, request.sample]

    def start(self) -> None:
        if self._connection:
            return
        if self._address.url == OPENAI_URL and not self._address.key:
            raise ModelError(
                f"{self.name} needs a key in {self._address.key_variable}, or a server of your "
                "own in `base_url`"
            )
        from tomworld.models.endpoint.connection import Connection

        self._connection = Connection(self._address, self._settings)

    def answer(self, request: Request) -> Reply:
        assert self._connection
        return self._connection.answer(request)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
