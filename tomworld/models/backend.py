"""The client for tomworld's own back ends: it queues their calls and caches every reply."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from copy import copy
from typing import NamedTuple, Protocol

from tomworld.errors import ModelError, PromptTooLong
from tomworld.models.cache import ReplyCache, cache_key
from tomworld.models.client import Client
from tomworld.models.meter import Meter
from tomworld.models.protocol import NO_RESOURCES, Reply, Request


class Backend(Protocol):
    name: str
    priced: bool
    """Whether its calls cost money."""
    concurrency: int

    def identity(self, request: Request) -> object:
        """All that the reply depends on, as JSON values. It loads nothing."""

    def former_reply(
        self, request: Request, look_up: Callable[[object], Reply | None]
    ) -> Reply | None:
        """A reply that an earlier release cached under another identity, if it still holds."""

    def start(self) -> None:
        """Loads whatever `answer` needs. Only the first call does any work."""

    def answer(self, request: Request) -> Reply:
        """Up to `concurrency` threads call this at once."""

    def close(self) -> None:
        """Makes the calls in flight fail."""


class _Call(NamedTuple):
    key: str
    request: Request
    reply: Future[Reply]
    batch_errors: list[Exception]
    """Shared by the calls of one batch. Once it holds an error, the rest are not made."""


class BackendClient(Client):
    def __init__(self, backend: Backend, cache: ReplyCache | None, meter: Meter) -> None:
        super().__init__(backend.name, backend.concurrency, meter, priced=backend.priced)
        self._backend, self._cache = backend, cache
        self._threads = ThreadPoolExecutor(backend.concurrency, "tomworld-model")
        self._queue: deque[_Call] = deque()
        self._unanswered: dict[str, Future[Reply]] = {}
        self._enqueuing, self._dequeuing = threading.Lock(), threading.Lock()

    def close(self) -> None:
        super().close()
        self._backend.close()
        self._threads.shutdown(wait=False)
        if self._cache:
            self._cache.close()

    def _identity(self, request: Request) -> object:
        return self._backend.identity(request)

    def _answer(self, requests: dict[str, Request]) -> dict[str, Reply]:
        errors: list[Exception] = []
        try:
            # A batch is queued whole. Interleaved, the earliest could be the last to end.
            with self._enqueuing:
                replies = {key: self._enqueue(key, r, errors) for key, r in requests.items()}
            wait(replies.values())  # Even after a failure: what is paid for belongs in the cache.
        except BaseException:
            errors.append(ModelError(f"A call to {self.name} was interrupted"))
            raise
        if failures := [error for reply in replies.values() if (error := reply.exception())]:
            raise min(failures, key=lambda error: isinstance(error, PromptTooLong))
        return {key: reply.result() for key, reply in replies.items()}

    def _enqueue(self, key: str, request: Request, errors: list[Exception]) -> Future[Reply]:
        if asked_already := self._unanswered.get(key):
            self._count_cached(1)
            return asked_already
        reply: Future[Reply] = Future()
        if cached := self._cached(key, request):
            self._count_cached(1)
            reply.set_result(cached)
            return reply
        self._check_open()
        self._backend.start()  # On the caller's thread, where Ctrl-C can stop a download.
        self._unanswered[key] = reply
        self._queue.append(_Call(key, request, reply, errors))
        try:
            self._threads.submit(self._make_next_call)
        except RuntimeError:  # It was closed just now, and the call only needs to be failed.
            self.close()
            self._make_next_call()
        return reply

    def _cached(self, key: str, request: Request) -> Reply | None:
        if not (cache := self._cache):
            return None
        return cache.get(key) or self._backend.former_reply(
            request, lambda identity: cache.get(cache_key(identity))
        )

    def _make_next_call(self) -> None:
        granted = 0
        replies: list[Reply] = []
        failure: Exception | None = None
        try:
            with self._dequeuing:  # So that a limit stops the latest calls, not any of them.
                call = self._queue.popleft()
                self._check_wanted(call)
                granted = self._begin(1)
            self._check_wanted(call)  # The meter may have made it wait.
            replies.append(self._backend.answer(call.request))
            if self._cache and replies[0].refusal != NO_RESOURCES:
                # A model's first download can show that more settings belong in the key.
                self._cache.put(self._key(call.request), replies[0])
        except Exception as error:
            failure = error
            if not isinstance(error, PromptTooLong):
                call.batch_errors.append(error)
        del self._unanswered[call.key]
        try:
            if granted:
                self._end(granted, replies)
        finally:
            if failure:
                call.reply.set_exception(failure)
            else:
                call.reply.set_result(replies[0])

    def _check_wanted(self, call: _Call) -> None:
        self._check_open()
        if call.batch_errors:
            raise copy(call.batch_errors[0])  # Raised again itself, its traceback would grow.
