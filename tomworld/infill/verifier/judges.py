"""A judge reads a passage and picks the account that it supports."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from string import ascii_uppercase
from typing import Protocol, overload

from tomworld.errors import ModelError, TomworldError
from tomworld.grading import after_thinking, read_choice
from tomworld.infill.cleanup import numbered, tidied
from tomworld.models import Client, Meter, Model, Reply, Request, Settings, load_model
from tomworld.models.embedded.source import find_source
from tomworld.models.embedded.store import converted, is_entailment_folder
from tomworld.models.readability import UnreadableGuard

DEFAULT_JUDGE = "local/facebook/bart-large-mnli"
SUPPORTED = 0.5
"""An account that is less likely than this to follow from the passage is not chosen."""
_LEAST_SUPPORT, _CLEAR_LEAD = 0.05, 5
"""Where one account is expected, a weak one is chosen if it leads the others by that factor."""
UNREADABLE = "(no readable choice)"
_NONE = "None of these"
_CLOSELY = "Read closely. Go only by what a passage says or plainly implies."


@dataclass(frozen=True, slots=True)
class Choice:
    question: str
    accounts: tuple[str, ...]
    """Statements in no telling order. At most one is true, and it may be that none is."""
    is_expected: bool = False
    """Whether one of them holds of a faithful passage."""


class Judge(Protocol):
    """Set `reasons = True` on a judge that can also answer open questions about a passage."""

    @property
    def name(self) -> str: ...

    def choose(self, passage: str, choices: Sequence[Choice]) -> list[str | None]:
        """For each choice, the account that the passage supports, or None if it supports none.

        Several threads may call this at once.
        """
        ...


class Guard:
    """Stops a role whose replies are mostly unreadable, as every try would be paid for in vain."""

    def __init__(self, role: str) -> None:
        self._role, self._guard, self._lock = role, UnreadableGuard(), threading.Lock()

    def add(self, reply: Reply, is_unreadable: bool) -> None:
        try:
            with self._lock:
                self._guard.add(reply, is_unreadable)
        except ModelError as error:  # That would end one story, and not the run.
            raise TomworldError(f"{self._role}: {error}") from None


class EntailmentJudge:
    """Has an embedded model score each account alone, and picks the likeliest."""

    def __init__(self, client: Client) -> None:
        self.name, self.client = client.name, client

    @cached_property
    def _is_trained_for_it(self) -> bool:
        return is_entailment_folder(converted(find_source(self.name.removeprefix("local/"))))

    def choose(self, passage: str, choices: Sequence[Choice]) -> list[str | None]:
        accounts = tuple(sorted({account for choice in choices for account in choice.accounts}))
        score = _by_entailment if self._is_trained_for_it else _by_yes_or_no
        support = score(self.client, passage, accounts) if accounts else {}
        return [_likeliest(choice, support) for choice in choices]


class ReadingJudge:
    """Puts each choice to a chat model as a lettered question."""

    reasons = True

    def __init__(self, client: Client) -> None:
        self.name, self.client = client.name, client
        self._guard = Guard("`judge`")

    def choose(self, passage: str, choices: Sequence[Choice]) -> list[str | None]:
        replies = self.client.complete([_lettered(passage, choice) for choice in choices])
        return [self._read(reply, choice) for reply, choice in zip(replies, choices, strict=True)]

    def choose_at_once(
        self, passages: Sequence[tuple[str, Sequence[Choice]]]
    ) -> list[list[str | None]]:
        """One call for all the choices about several passages."""
        parts, numbers = [], count(1)
        for passage, choices in passages:
            parts.append(f"<passage>\n{passage}\n</passage>")
            parts += [f"Question {next(numbers)}: {_listed(choice)}" for choice in choices]
        form = 'Give one line for each question, with its number and one letter, as in "1. A".'
        lead = f"{_CLOSELY} Each question is about the passage before it, and no other."
        request = Request("\n\n".join([lead, *parts, form]), length=6 * next(numbers))
        [reply] = self.client.complete([request])
        lines = numbered(tidied(after_thinking(reply.text), "", keep_numbers=True))
        if not lines:  # The model cannot keep to the form.
            return [self.choose(*one) for one in passages]
        replies = (Reply(lines.get(number, "")) for number in count(1))
        return [[self._read(next(replies), c) for c in choices] for _, choices in passages]

    def _read(self, reply: Reply, choice: Choice) -> str | None:
        letters = _letters(choice)
        # To the grader these words are a refusal to choose, and here they are the last option.
        text = re.sub(_NONE, letters[-1], reply.text, flags=re.IGNORECASE)
        letter = None if reply.truncated else read_choice(text, letters)
        self._guard.add(reply, letter is None)
        return UNREADABLE if letter is None else [*choice.accounts, None][letters.index(letter)]


@overload
def load_judge(
    spec: str = ..., settings: Settings | None = ..., *, meter: Meter | None = ...
) -> EntailmentJudge | ReadingJudge: ...
@overload
def load_judge(
    spec: Model | Judge, settings: Settings | None = ..., *, meter: Meter | None = ...
) -> Judge: ...
def load_judge(
    spec: str | Model | Judge = DEFAULT_JUDGE,
    settings: Settings | None = None,
    *,
    meter: Meter | None = None,
) -> Judge:
    """`spec` is a model's name, a loaded model or your own judge."""
    if hasattr(spec, "choose") and hasattr(spec, "name"):
        return spec  # type: ignore[return-value]
    if not isinstance(spec, str) and not hasattr(spec, "complete"):
        raise ModelError("A judge is a model, or an object with `name` and `choose`")
    client = load_model(spec, settings, role="judge", meter=meter)
    return EntailmentJudge(client) if is_small(client) else ReadingJudge(client)


@contextmanager
def loaded(narrator: str | Model, judge: str | Model | Judge) -> Iterator[tuple[Client, Judge]]:
    """Those that are given by name are closed afterwards."""
    with ExitStack() as stack:
        writer = load_model(narrator, role="narrator")
        if isinstance(narrator, str):
            stack.enter_context(writer)
        if isinstance(judge, str):
            judge = load_judge(judge)
            stack.enter_context(judge.client)
        yield writer, load_judge(judge)


def is_small(model: Model) -> bool:
    """Embedded models get short prompts with one job each."""
    return model.name.startswith("local/")


def _likeliest(choice: Choice, support: dict[str, float]) -> str | None:
    best, *others = sorted(choice.accounts, key=support.__getitem__, reverse=True)
    needed = SUPPORTED
    if choice.is_expected and others:
        needed = min(needed, max(_LEAST_SUPPORT, _CLEAR_LEAD * support[others[0]]))
    return best if support[best] > needed else None


def _by_entailment(client: Client, passage: str, accounts: tuple[str, ...]) -> dict[str, float]:
    [reply] = client.complete([Request(passage, options=accounts)])
    return dict(reply.probabilities or {})


def _by_yes_or_no(client: Client, passage: str, accounts: tuple[str, ...]) -> dict[str, float]:
    ask = "Based on the passage above, can we conclude that this is true? Answer yes or no."
    requests = [Request(f"{passage}\n\n{ask}\n{a}", options=("yes", "no")) for a in accounts]
    replies = client.complete(requests)
    return {
        account: (reply.probabilities or {}).get("yes", 0.0)
        for account, reply in zip(accounts, replies, strict=True)
    }


def _letters(choice: Choice) -> tuple[str, ...]:
    return tuple(ascii_uppercase[: len(choice.accounts) + 1])


def _listed(choice: Choice) -> str:
    accounts = zip(_letters(choice), [*choice.accounts, f"{_NONE}."], strict=True)
    return "\n".join([choice.question, *(f"{letter}. {account}" for letter, account in accounts)])


def _lettered(passage: str, choice: Choice) -> Request:
    return Request(
        "Read this passage closely. Go only by what it says or plainly implies.\n\n"
        f"<passage>\n{passage}\n</passage>\n\n{_listed(choice)}\nAnswer with one letter.",
        options=_letters(choice),
    )
