"""Calls to an endpoint, on an event loop of their own so that a notebook's is left alone."""

import asyncio
import base64
import json
import logging
import threading
from concurrent.futures import CancelledError
from typing import Any, cast

import openai
import tenacity

from tomworld.errors import ModelError, PromptTooLong
from tomworld.models.endpoint.address import Address
from tomworld.models.endpoint.body import Body, Change, blamed, body_for, change_for, token_limit
from tomworld.models.endpoint.complaint import Cause, Complaint, read_complaint
from tomworld.models.endpoint.completion import read_reply
from tomworld.models.endpoint.keys import Key
from tomworld.models.protocol import NO_RESOURCES, Reply, Request
from tomworld.models.settings import Settings
from tomworld.models.tokens import estimate_prompt_tokens, was_shortened

TRIES = 6
FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
TIMEOUT = openai.Timeout(600, connect=10)

log = logging.getLogger("tomworld")


class _Refused(Exception):
    """The endpoint will not take this body."""

    def __init__(self, complaint: Complaint) -> None:
        self.complaint = complaint


class _Failed(Exception):
    """The same call may work later."""

    def __init__(self, what: str, complaint: Complaint | None = None) -> None:
        super().__init__(what)
        self.cause = complaint and complaint.cause
        self.wait = complaint.wait if complaint else 0


class Connection:
    def __init__(self, address: Address, key: Key, settings: Settings) -> None:
        self._address, self._key = address, key
        self._settings = settings
        self._changes: list[Change] = []
        self._said: set[str] = set()
        self._headers = _headers(address, key)
        # Its own retries would repeat a refused connection, and skip a 200 that holds an error.
        self._client = openai.AsyncOpenAI(
            base_url=address.url,
            api_key=key.value or "none",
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
        reply = await self._with_changes(request)
        if was_shortened(request, reply):
            raise self._error(
                f"read only {reply.prompt_tokens:,} tokens of a prompt of about "
                f"{estimate_prompt_tokens(request):,}, and dropped the rest",
                "raise its context: for Ollama, set OLLAMA_CONTEXT_LENGTH=32768 and restart, "
                "or set num_ctx in a Modelfile",
            )
        if reply.truncated:
            self._say_once("ran out of tokens, so a reply is unreadable. Raise `max_tokens`")
        if reply.refusal:
            reason = reply.refusal.partition(":")[0]
            self._say_once(f"withheld a reply ({reason}), so it is unreadable")
        return reply

    async def _with_changes(self, request: Request) -> Reply:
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
                changes.append(self._change_after(refusal.complaint, body))
                body = changes[-1].apply(body)
        for change in changes:
            if change not in self._changes:
                self._changes.append(change)
                self._say_once(str(change))
        return reply

    async def _with_retries(self, body: Body, request: Request) -> Reply:
        retrying = tenacity.AsyncRetrying(
            asyncio.sleep,
            retry=tenacity.retry_if_exception_type(_Failed),
            wait=_next_wait,
            stop=_is_hopeless,
            before_sleep=lambda state: self._say_once(
                f"{str(_failure(state)).partition(':')[0]}. It is tried up to {TRIES} times"
            ),
            reraise=True,
        )
        try:
            return await retrying(self._post, body, request)
        except _Failed as failure:
            if failure.cause is Cause.NO_RESOURCES:
                return Reply("", refusal=NO_RESOURCES)
            what = f"failed {retrying.statistics['attempt_number']} times, and last {failure}"
            is_rate_limit = failure.cause is Cause.RATE_LIMIT
            advice = "lower `concurrency`, or set a lower `max_tokens`" if is_rate_limit else ""
            raise self._error(what, advice) from None

    async def _post(self, body: Body, request: Request) -> Reply:
        try:
            # Raw bytes both ways: the typed methods spend milliseconds a call on the one loop.
            raw = await self._client.post(
                "/chat/completions", body=body, cast_to=bytes, options={"headers": self._headers}
            )
        except openai.APIStatusError as error:
            retry_after = error.response.headers.get("retry-after", "")
            complaint = read_complaint(error.status_code, error.response.text, retry_after)
            return _reply_despite(complaint, body, request)
        except openai.APIConnectionError as error:
            raise self._connection_error(error) from None
        try:
            answer = json.loads(raw)
        except ValueError:
            raise _Failed("answered 200 with something other than JSON") from None
        reply = read_reply(answer, request)
        return reply or _reply_despite(read_complaint(200, answer), body, request)

    def _change_after(self, complaint: Complaint, body: Body) -> Change:
        """Raises an error if no change would help."""
        if complaint.cause is Cause.TOO_LONG:
            hint = " (`max_tokens` may count towards it)" if token_limit(body) else ""
            raise PromptTooLong(self._about(f"finds a prompt too long: {complaint.message}") + hint)
        if complaint.cause is Cause.NOT_CHAT:
            raise self._error(
                "does not serve this model for chat completions, the only API that tomworld calls. "
                f"It may need the Responses API. It {complaint}",
                "use another model, or a gateway that translates",
            )
        if complaint.status in (400, 403, 422) and (change := change_for(body, complaint)):
            return change
        advice = {
            401: self._key.advice(),
            403: "" if self._key.value else self._key.advice(),
            404: "check the model's name, and the address, which often ends in /v1",
        }
        about_limit = "set `max_tokens` to what it allows" * ("max_tokens" in blamed(complaint))
        raise self._error(str(complaint), advice.get(complaint.status, about_limit))

    def _connection_error(self, error: openai.APIConnectionError) -> Exception:
        cause = error.__cause__ or error
        if type(cause).__name__ not in ("ConnectError", "ConnectTimeout"):
            return _Failed(f"did not finish its answer: {cause or type(cause).__name__}")
        while earlier := cause.__cause__ or cause.__context__:
            cause = earlier.exceptions[0] if isinstance(earlier, ExceptionGroup) else earlier
        reason = "connection refused" if isinstance(cause, ConnectionRefusedError) else str(cause)
        if isinstance(error, openai.APITimeoutError):
            reason = "the connection timed out"
        return self._error(f"cannot be reached: {reason}")

    def _error(self, what: str, advice: str = "") -> ModelError:
        return ModelError(self._about(what) + (f" ({advice})" if advice else ""))

    def _about(self, text: str) -> str:
        text = self._address.redact(text, self._key.value)
        line = "".join(c if c.isprintable() else " " for c in text)
        return f"openai/{self._address.model} at {self._address.url} {' '.join(line.split())[:400]}"

    def _say_once(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            log.warning("%s", self._about(notice))


def _reply_despite(complaint: Complaint, body: Body, request: Request) -> Reply:
    """Some errors stand for a reply with no answer. For any other, it raises what to do next."""
    status, cause = complaint.status, complaint.cause
    if cause is Cause.FILTERED:
        return Reply("", refusal="content_filter")
    if cause is Cause.CUT_OFF:
        return Reply("", None, True, estimate_prompt_tokens(request), token_limit(body) or 0)
    is_passing = status in (200, 408, 409) or status >= 500
    if cause in (Cause.RATE_LIMIT, Cause.NO_RESOURCES) or (is_passing and not cause):
        raise _Failed(str(complaint), complaint)
    raise _Refused(complaint)


def _failure(state: tenacity.RetryCallState) -> _Failed:
    return cast(_Failed, state.outcome and state.outcome.exception())


def _next_wait(state: tenacity.RetryCallState) -> float:
    backoff = tenacity.wait_exponential(FIRST_WAIT) + tenacity.wait_random(0, FIRST_WAIT / 2)
    return min(max(_failure(state).wait, backoff(state)), LONGEST_WAIT)


def _is_hopeless(state: tenacity.RetryCallState) -> bool:
    """A wait beyond the longest is tried once, in case the endpoint overstates it."""
    return state.attempt_number >= (2 if _failure(state).wait > LONGEST_WAIT else TRIES)


def _headers(address: Address, key: Key) -> dict[str, Any]:
    headers: dict[str, Any] = {} if key.value else {"Authorization": openai.omit}
    if key.is_withheld:  # The openai client would add these from its own variables.
        headers |= dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
    if address.login:
        login = base64.b64encode(":".join(address.login).encode()).decode()
        headers["Authorization"] = f"Basic {login}"
    return headers
