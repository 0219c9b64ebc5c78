"""Scoring a model on a set of stories."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from tomworld.errors import ModelError, TomworldError
from tomworld.evaluate.items import answer
from tomworld.evaluate.metrics import summarise
from tomworld.evaluate.results import Result
from tomworld.evaluate.runs import (
    SUMMARY,
    Config,
    Run,
    appending,
    begin_or_resume,
    locked,
    write_json,
)
from tomworld.evaluate.solver import Solver, make_solver, options_of
from tomworld.evaluate.stories import Data, name_of, records_in, select
from tomworld.files import PathLike
from tomworld.grading import Verdict
from tomworld.models import DEFAULT_MODEL, Model, Reply, Settings, load_model
from tomworld.models.readability import UnreadableGuard

_REPLY_SETTINGS = ("max_tokens", "temperature", "reasoning_effort", "extra_body", "prompt_limit")


def evaluate(
    data: Data,
    model: str | Model = DEFAULT_MODEL,
    solver: str | Solver = "direct",
    *,
    out: PathLike | None = None,
    narrated: bool = False,
    rules: bool = True,
    all_wordings: bool = False,
    stories: int | None = None,
    questions: int | None = None,
    max_order: int | None = None,
    seed: int = 0,
    keep_going: bool = False,
    settings: Settings | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Run:
    """Puts the questions of a file, a data set's folder or some records to a model.

    With `out`, the run is stored in that folder as it goes, and the same call resumes it.
    `stories` and `questions` (for each story) take a random part. The run stops once most
    replies are unreadable, unless `keep_going`. `on_progress` is given (done, total).
    """
    settings = settings or Settings()
    solver = make_solver(solver) if isinstance(solver, str) else solver
    if settings.temperature == 0 and "temperature" in options_of(solver):
        raise TomworldError(f"`temperature` 0 would make all of {solver.name}'s samples the same")
    records = select(records_in(data), stories, questions, max_order, seed)
    for record in records:
        record.told(narrated)  # A story without prose is refused before any call is paid for.
    with ExitStack() as stack:
        client = load_model(model, settings)
        if client is not model:
            stack.enter_context(client)
        config = Config(
            model=client.name,
            solver=solver.name,
            options=options_of(solver),
            narrated=narrated,
            rules=rules,
            all_wordings=all_wordings,
            **{name: getattr(settings, name) for name in _REPLY_SETTINGS},
        )
        run = Run(Path(out).resolve().name if out else solver.name, name_of(data), config, records)
        solver = solver.prepared(records)
        keep = stack.enter_context(_storing(Path(out), run)) if out else lambda _: None
        if len(run.results) < len(run.items()):
            watch = _watcher(run, keep_going, on_progress)
            answer(run, solver, client, keep, watch)
    return run


def store(run: Run, folder: Path) -> None:
    """For a run whose results were not asked for here."""
    with _storing(folder, stored := replace(run, results={})) as keep:
        for key, result in run.results.items():
            if stored.results.get(key) != result:
                keep(result)
        stored.results = run.results


@contextmanager
def _storing(folder: Path, run: Run) -> Iterator[Callable[[Result], None]]:
    with locked(folder):
        begin_or_resume(folder, run)
        try:
            with appending(folder) as append:
                yield append
        finally:
            write_json(folder / SUMMARY, summarise(run))


def _watcher(
    run: Run, keep_going: bool, on_progress: Callable[[int, int], None] | None
) -> Callable[[Result], None]:
    guard, total = UnreadableGuard(), len(run.items())

    def count(result: Result) -> None:
        if keep_going or not result.replies:
            return
        last = result.replies[-1]
        try:
            guard.add(
                Reply(last.text, truncated=last.truncated, refusal=last.refusal),
                is_unreadable(result),
            )
        except ModelError as error:
            raise ModelError(f"{error}. To go on all the same, add `keep_going`") from None

    def is_unreadable(result: Result) -> bool:
        return result.verdict is Verdict.UNREADABLE

    def watch(result: Result) -> None:
        if on_progress:
            on_progress(len(run.results), total)
        count(result)

    # Readable ones first, so that a resumed run stops here only if its total is past the share.
    for result in sorted(run.results.values(), key=is_unreadable):
        count(result)
    if on_progress:
        on_progress(len(run.results), total)
    return watch
