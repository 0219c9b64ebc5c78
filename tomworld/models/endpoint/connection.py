"""Calls to an endpoint, on an event loop of their own so that a notebook's is left alone."""

import asyncio
import base64
import json
import logging
import threading
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, cast

import openai
import tenacity

from tomworld.errors import ModelError, PromptTooLong
from tomworld.models.endpoint.address import Address
from tomworld.models.endpoint.body import Body, Change, body_for, change_for, is_too_long
from tomworld.models.endpoint.completion import read_reply
from tomworld.models.protocol import Reply, Request
from tomworld.models.settings import Settings

TRIES = 6
FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
TIMEOUT = openai.Timeout(600, connect=10)

log = logging.getLogger("tomworld")


class _Refused(Exception):
    """The endpoint will not take this body."""

    def __init__(self, status: int, param: str, complaint: str) -> None:
        self.status, self.param, self.complaint = status, param, complaint


class _Failed(Exception):
    """The same call may work later."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.cause, self.wait = cause, wait


class Connection:
    def __init__(self, address: Address, settings: Settings) -> None:
        self._address = address
        self._settings = settings
        self._changes: list[Change] = []
        self._said: set[str] = set()
        self._headers = _authorization(address)
        # Its own retries would repeat a refused connection, and skip a 200 that holds an error.
        self._client = openai.AsyncOpenAI(
            base_url=address.url,
            api_key=address.key or "none",
            default_query=address.query,
            timeout=TIMEOUT,
            max_retries=0,
        )
        self._lock = threading.Lock()
        self._closed = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._serve, name="tomworld-endpoint", daemon=True)
        self._thread.start()

    def answer(self, request: Request) -> Reply:
        with self._lock:
            if self._closed:
                raise ModelError(f"{self._address.name} was closed")
            call = asyncio.run_coroutine_threadsafe(self._complete(request), self._loop)
        try:
            return call.result()
        except CancelledError:
            raise ModelError(f"{self._address.name} was closed") from None

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self._closed = True
                asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop)
        self._thread.join(timeout=2)

    def _serve(self) -> None:
        self._loop.run_forever()
        self._loop.close()

    async def _shut_down(self) -> None:
        calls = asyncio.all_tasks() - {asyncio.current_task()}
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        await self._client.close()
        await self._loop.shutdown_asyncgens()
        self._loop.stop()

    async def _complete(self, request: Request) -> Reply:
        """A change is kept for later calls only once it has worked."""
        body = body_for(request, self._address.model, self._settings)
        changes = list(self._changes)
        for change in changes:
            body = change.apply(body)
        while True:
            try:
                reply = await self._with_retries(body, request)
                break
            except _Refused as refusal:
                changes.append(self._change_after(refusal, body))
                body = changes[-1].apply(body)
        for change in changes:
            if change not in self._changes:
                self._changes.append(change)
                self._say_once(str(change))
        if reply.truncated:
            self._say_once("ran out of tokens, so a reply is unreadable. Raise `max_tokens`")
        return reply

    def _change_after(self, refusal: _Refused, body: Body) -> Change:
        if change := change_for(body, refusal.param, refusal.complaint, self._settings):
            return change
        if refusal.status == 413 or is_too_long(refusal.complaint):
            raise PromptTooLong(self._about(f"finds a prompt too long: {refusal.complaint}"))
        raise ModelError(self._about(f"answered {refusal.status}: {refusal.complaint}"))

    async def _with_retries(self, body: Body, request: Request) -> Reply:
        retrying = tenacity.AsyncRetrying(
            asyncio.sleep,
            retry=tenacity.retry_if_exception_type(_Failed),
            wait=_next_wait,
            stop=_is_hopeless,
            before_sleep=lambda state: self._say_once(
                f"{_failure(state).cause.partition(':')[0]}. It is tried up to {TRIES} times"
            ),
        )
        try:
            return await retrying(self._post, body, request)
        except tenacity.RetryError as error:
            last = error.last_attempt
            cause = f"failed {last.attempt_number} times, and last {last.exception()}"
            raise ModelError(self._about(cause)) from None

    async def _post(self, body: Body, request: Request) -> Reply:
        try:
            # Raw bytes both ways: the typed methods spend milliseconds a call on the one loop.
            raw = await self._client.post(
                "/chat/completions", body=body, cast_to=bytes, options={"headers": self._headers}
            )
        except openai.APIStatusError as error:
            raise self._status_error(error) from None
        except openai.APIConnectionError as error:
            raise self._connection_error(error) from None
        try:
            answer = json.loads(raw)
        except ValueError:
            raise _Failed("answered 200 with something other than JSON") from None
        if reply := read_reply(answer, request):
            return reply
        complaint = _complaint(answer)
        if is_too_long(complaint):
            raise _Refused(200, "", complaint)
        raise _Failed(f"answered 200 with no reply: {complaint}")

    def _status_error(self, error: openai.APIStatusError) -> Exception:
        status, complaint = error.status_code, _complaint(error.body)
        cause = f"answered {status}: {complaint}"
        if status in (400, 403, 413, 422):
            return _Refused(status, error.param or "", complaint)
        if (status in (408, 409, 429) or status >= 500) and error.code != "insufficient_quota":
            return _Failed(cause, _seconds(error.response.headers.get("retry-after", "")))
        hint = {
            401: f" (check {self._address.key_variable})",
            404: " (check the model's name, and the address, which often ends in /v1)",
        }
        return ModelError(self._about(cause) + hint.get(status, ""))

    def _connection_error(self, error: openai.APIConnectionError) -> Exception:
        cause = error.__cause__ or error
        if type(cause).__name__ not in ("ConnectError", "ConnectTimeout"):
            return _Failed(f"did not finish its answer: {cause or type(cause).__name__}")
        while earlier := cause.__cause__ or cause.__context__:
            cause = earlier.exceptions[0] if isinstance(earlier, ExceptionGroup) else earlier
        reason = "connection refused" if isinstance(cause, ConnectionRefusedError) else str(cause)
        if isinstance(error, openai.APITimeoutError):
            reason = "the connection timed out"
        return ModelError(self._about(f"cannot be reached: {reason}"))

    def _about(self, text: str) -> str:
        line = "".join(c if c.isprintable() else " " for c in self._address.redact(text))
        return f"openai/{self._address.model} at {self._address.url} {' '.join(line.split())[:400]}"

    def _say_once(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            log.warning("%s", self._about(notice))


def _failure(state: tenacity.RetryCallState) -> _Failed:
    return cast(_Failed, state.outcome and state.outcome.exception())


def _next_wait(state: tenacity.RetryCallState) -> float:
    backoff = tenacity.wait_exponential(FIRST_WAIT) + tenacity.wait_random(0, FIRST_WAIT / 2)
    return min(max(_failure(state).wait, backoff(state)), LONGEST_WAIT)


def _is_hopeless(state: tenacity.RetryCallState) -> bool:
    """A wait beyond the longest is tried once, in case the endpoint overstates it."""
    return state.attempt_number >= (2 if _failure(state).wait > LONGEST_WAIT else TRIES)


def _authorization(address: Address) -> dict[str, Any]:
    if address.login:
        login = base64.b64encode(":".join(address.login).encode()).decode()
        return {"Authorization": f"Basic {login}"}
    return {} if address.key else {"Authorization": openai.omit}


def _complaint(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body).replace("`", "'")  # In tomworld's messages, backticks mark its own arguments.


def _seconds(retry_after: str) -> float:
    with suppress(ValueError):
        return max(0, float(retry_after))
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
