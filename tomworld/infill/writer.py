"""Sampling candidates until one is verified."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tomworld.grading import after_thinking
from tomworld.infill.cleanup import tidied
from tomworld.infill.verifier.judges import Guard, Judge, is_small
from tomworld.infill.verifier.review import Judgement, Review
from tomworld.models import Client, Reply, Request
from tomworld.seeds import random_for

TEMPERATURE = 0.7


@dataclass(frozen=True, slots=True)
class Rejection:
    text: str
    reason: str


@dataclass(frozen=True, slots=True)
class Task:
    request: Callable[[Rejection | None], Request]
    """The prompt, given the last rejection."""
    verify: Callable[[str], Review]
    kept: str = ""
    """Plain sentences that follow what is written."""
    trim: Callable[[str], str] = str.strip


@dataclass(frozen=True, slots=True)
class Attempts:
    """What came of asking for one passage."""

    text: str | None
    """None when the tries ran out."""
    kept: str = ""
    judgements: tuple[Judgement, ...] = ()
    rejected: tuple[Rejection, ...] = ()


@dataclass(frozen=True, slots=True)
class Passage:
    steps: tuple[int, ...]
    text: str
    attempts: Attempts
    gap: str = " "
    """What comes between it and the passage before."""
    chapter: int | None = None
    trees: list[dict[str, Any]] | None = None
    """In the soft style, one for each fact that it was to imply."""


@dataclass(frozen=True, slots=True)
class Writer:
    narrator: Client
    judge: Judge
    tries: int
    candidates: int
    seed: int | str
    guard: Guard = field(default_factory=lambda: Guard("`narrator`"))

    @property
    def is_small(self) -> bool:
        return is_small(self.narrator)

    def write(self, tasks: Sequence[Task], *place: int | str) -> Attempts:
        """The last try takes the last task, which should be the easiest, and the others the first.

        Candidates are sampled one at a time, so that none is paid for after one has passed.
        """
        rejected: list[Rejection] = []
        for attempt in range(self.tries):
            task = tasks[-1 if 0 < attempt == self.tries - 1 else 0]
            request = task.request(rejected[-1] if rejected else None)
            for candidate in range(self.candidates):
                text, is_whole = self._sample(request, task, *place, attempt, candidate)
                if candidate and text == rejected[-1].text:
                    break  # The model repeats itself, as at temperature 0.
                review = task.verify(text) if is_whole else Review("it is too long")
                if review.fault is None:
                    return Attempts(text, task.kept, review.judgements, tuple(rejected))
                rejected.append(Rejection(text, review.fault))
        return Attempts(None, rejected=tuple(rejected))

    def draft(self, request: Request, *place: int | str) -> str:
        """A reply of several lines, which the caller checks, less a line that was cut short."""
        reply = self._reply(request, *place)
        written = tidied(after_thinking(reply.text), request.prompt, keep_numbers=True)
        return written.rpartition("\n")[0] if reply.truncated else written

    def _reply(self, request: Request, *place: int | str) -> Reply:
        sample = random_for(self.seed, "infill", *place).getrandbits(31)
        temperature = request.temperature or TEMPERATURE
        return self.narrator.complete([replace(request, sample=sample, temperature=temperature)])[0]

    def _sample(self, request: Request, task: Task, *place: int | str) -> tuple[str, bool]:
        reply = self._reply(request, *place)
        written = after_thinking(reply.text)
        if not self.is_small:  # A small model is cut short on purpose, and writes no Markdown.
            self.guard.add(reply, reply.truncated or not written)
            written = tidied(written, request.prompt)
        text = task.trim(written)
        # What was trimmed off the end may have been all that the limit cut short.
        return text, not reply.truncated or len(text) < len(written)
