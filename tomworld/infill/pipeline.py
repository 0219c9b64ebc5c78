"""Narrating many stories at once."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from tomworld.errors import LimitReached, ModelError, PromptTooLong, TomworldError, one_of
from tomworld.infill import DEFAULT_JUDGE, DEFAULT_NARRATOR, Judge
from tomworld.infill.judges import loaded
from tomworld.infill.narration import STYLES, Manner, fields_for, script_for, unnarrated
from tomworld.infill.writer import Writer
from tomworld.models import Model
from tomworld.puzzles.record import Record
from tomworld.seeds import digest

MAX_FAILURES_IN_A_ROW = 5
"""Past this the fault is the model's, and not a story's."""

log = logging.getLogger("tomworld")


class _Outcome(NamedTuple):
    original: Record
    told: Record | None
    """None if it is dropped."""
    error: ModelError | None = None


@dataclass(slots=True)
class Tally:
    """How a run has gone so far."""

    stories: int = 0
    dropped: int = 0
    failed: int = 0
    without_actions: int = 0
    steps: int = 0
    narrated_steps: int = 0

    def add(self, outcome: _Outcome) -> None:
        original, told, error = outcome
        self.stories += 1
        self.dropped += told is None
        self.failed += error is not None
        self.without_actions += original.story is None
        if told and told.story:
            self.steps += told.story.length
            passages = [] if error else told.extra["narration"]["passages"]
            self.narrated_steps += sum(len(p["steps"]) for p in passages if p["narrated"])


def narrate(
    records: Iterable[Record],
    *,
    narrator: str | Model = DEFAULT_NARRATOR,
    judge: str | Model | Judge = DEFAULT_JUDGE,
    style: str = "prose",
    strict: bool = False,
    seed: int | str = 0,
    tries: int = 3,
    candidates: int = 2,
    depth: int = 2,
    on_progress: Callable[[Tally], object] | None = None,
) -> Iterator[Record]:
    """The records in their order, each with `prose` and `narration`.

    A story on which a model fails keeps its earlier prose, or else gets its plain words and
    `narration["error"]`. `strict` drops it, and any story with a step that could not be verified.
    """
    manner = Manner(one_of("--style", style, STYLES), tries, candidates, depth, strict)

    def run() -> Iterator[Record]:
        with loaded(narrator, judge) as (client, checker):
            writer = Writer(client, checker, tries, candidates, seed)
            # One more than a model takes, so that the narrator works while the judge reads.
            workers = 1 + max(client.concurrency, getattr(checker, "client", client).concurrency)
            outcomes = _in_order(partial(_told, writer, manner), records, workers)
            yield from _survivors(outcomes, on_progress)

    return run()


def _told(writer: Writer, manner: Manner, record: Record) -> _Outcome:
    if (story := record.story) is None:
        return _Outcome(record, None if manner.strict else record)
    cast = record.extra.get("cast")
    cast = cast if isinstance(cast, dict) else {}
    setting, roles = cast.get("setting"), cast.get("roles")
    writer = replace(writer, seed=digest(writer.seed, story.text))
    failure = None
    try:
        script = script_for(
            story, writer, manner, str(setting or ""), roles if isinstance(roles, dict) else {}
        )
    except ModelError as error:
        if record.extra.get("prose") and not manner.strict:
            return _Outcome(record, record, error)
        failure, script = error, None if manner.strict else unnarrated(story)
    if script is None:
        return _Outcome(record, None, failure)
    fields = fields_for(script, writer, manner.style)
    if failure:
        fields["narration"]["error"] = str(failure)
    return _Outcome(record, replace(record, extra=record.extra | fields), failure)


def _in_order(
    tell: Callable[[Record], _Outcome], records: Iterable[Record], workers: int
) -> Iterator[_Outcome]:
    """What is under way is finished and handed over before an error is raised."""
    pool = ThreadPoolExecutor(workers, thread_name_prefix="tomworld-infill")
    waiting: deque[Future[_Outcome]] = deque()
    stopped: TomworldError | None = None
    try:
        try:
            for record in records:
                waiting.append(pool.submit(tell, record))
                while waiting and (waiting[0].done() or len(waiting) >= 4 * workers):
                    yield waiting.popleft().result()
        except TomworldError as error:
            stopped = error
        for future in waiting:
            try:
                yield future.result()
            except LimitReached as error:
                stopped = stopped or error
        if stopped:
            raise stopped
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _survivors(
    outcomes: Iterable[_Outcome], on_progress: Callable[[Tally], object] | None
) -> Iterator[Record]:
    """The others are held back until a story succeeds, so that a broken model writes nothing."""
    tally = Tally()
    held: list[_Outcome] = []
    error, in_a_row = None, 0
    for outcome in outcomes:
        tally.add(outcome)
        if on_progress:
            on_progress(tally)
        held.append(outcome)
        if outcome.error:
            error = outcome.error
            in_a_row += not isinstance(error, PromptTooLong)
            if in_a_row == MAX_FAILURES_IN_A_ROW:
                raise error
        elif outcome.original.story:
            yield from _released(held)
            held, in_a_row = [], 0
    if error and len(held) == tally.stories:
        raise error
    yield from _released(held)
    if tally.without_actions:
        log.warning(
            f"Not narrated, for lack of actions to verify prose against: "
            f"{tally.without_actions:,} of {tally.stories:,} stories"
        )


def _released(held: list[_Outcome]) -> Iterator[Record]:
    for original, told, error in held:
        if error:
            log.warning("Story %s was not narrated: %s", original.id, error)
        if told:
            yield told
