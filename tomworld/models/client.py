"""A client is a model whose calls are counted and limited."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import fields
from typing import Self

from tomworld.errors import ModelError
from tomworld.models.cache import cache_key
from tomworld.models.meter import Meter, Usage
from tomworld.models.protocol import Model, Reply, Request


class Client(ABC):
    """What `load_model` returns. It is a `Model`, and a context manager."""

    def __init__(self, name: str, concurrency: int, meter: Meter, *, priced: bool = True) -> None:
        self.name = name
        """Never holds a key or a password."""
        self.concurrency = concurrency
        """How many calling threads are worth running at once."""
        self.meter = meter
        self._own = Meter(input_price=meter.input_price, output_price=meter.output_price)
        self.priced = priced
        """Whether its calls cost money."""
        self._closed = False

    @property
    def usage(self) -> Usage:
        """This client's share of its meter's counts."""
        return self._own.usage

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        self._check_open()
        keys = [self._key(request) for request in requests]
        distinct = dict(zip(keys, requests, strict=True))
        replies = self._answer(distinct)
        self._count_cached(len(keys) - len(distinct))
        return [replies[key] for key in keys]

    def close(self) -> None:
        """Cancels the calls in flight. Any thread may call it."""
        self._closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _answer(self, requests: dict[str, Request]) -> dict[str, Reply]: ...

    def _identity(self, request: Request) -> object:
        """All that the reply depends on."""
        return [getattr(request, field.name) for field in fields(request)]

    def _key(self, request: Request) -> str:
        return cache_key(self._identity(request))

    def _check_open(self) -> None:
        if self._closed:
            raise ModelError(f"{self.name} was closed")

    def _begin(self, wanted: int) -> int:
        return self._own._begin(self.meter._begin(wanted, priced=self.priced))

    def _end(self, granted: int, replies: Sequence[Reply]) -> None:
        for meter in (self._own, self.meter):
            meter._end(granted, replies, priced=self.priced)

    def _count_cached(self, count: int) -> None:
        for meter in (self._own, self.meter):
            meter._count_cached(count)


class OwnModelClient(Client):
    """A user's own model. It is not cached, as its name may stay while its weights change."""

    def __init__(self, model: Model, concurrency: int, meter: Meter) -> None:
        super().__init__(model.name, getattr(model, "concurrency", concurrency), meter)
        self._model = model

    def _answer(self, requests: dict[str, Request]) -> dict[str, Reply]:
        waiting = list(requests.values())
        replies: list[Reply] = []
        while len(replies) < len(waiting):
            replies += self._ask_some(waiting[len(replies) :])
        return dict(zip(requests, replies, strict=True))

    def _ask_some(self, requests: list[Request]) -> list[Reply]:
        self._check_open()
        granted = self._begin(len(requests))
        replies: list[Reply] = []
        try:
            answered = list(self._model.complete(requests[:granted]))
            if len(answered) != granted or not all(isinstance(r, Reply) for r in answered):
                raise ModelError(f"{self.name} must return one Reply for each request")
            replies = answered
        finally:
            self._end(granted, replies)
        return replies
