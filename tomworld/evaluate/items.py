"""Putting a run's items to a solver, several at once, with the results in order."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tomworld.errors import PromptTooLong, TomworldError
from tomworld.evaluate.calls import Recorder, SharedReplies, Stopped
from tomworld.evaluate.results import Graded, Key, Result
from tomworld.evaluate.runs import Run
from tomworld.evaluate.solver import Item, Skip, Solver
from tomworld.models import Client, Reply
from tomworld.models.concurrency import Pool
from tomworld.puzzles.domain import DEFAULT_DOMAIN

TOO_LONG = "too long for the model"


def answer(
    run: Run,
    solver: Solver,
    model: Client,
    keep: Callable[[Result], None],
    watch: Callable[[Result], None],
) -> None:
    """Answers the items that have no result. `watch` sees each in turn, and may raise to stop."""
    earlier = [call for result in run.results.values() for call in result.calls]
    shared, stored = SharedReplies(model, earlier), {call.id for call in earlier}
    waiting = [key for key in run.items() if key not in run.results]

    def attempt(key: Key) -> Result | None:
        try:
            return _solve(run, key, solver, shared)
        except Stopped:
            return None
        except BaseException:
            shared.stop()
            raise

    def store(result: Result) -> None:
        result = replace(result, calls=tuple(c for c in result.calls if c.id not in stored))
        keep(result)
        stored.update(call.id for call in result.calls)
        run.results[result.key] = result

    with Pool(model.concurrency) as pool:
        results = filter(None, pool.map(attempt, waiting, allow_gaps=True))
        try:
            for result in results:
                store(result)
                watch(result)
        except TomworldError:
            shared.stop()
            pool.stop()
            for result in results:  # Calls in flight are paid for.
                store(result)
            raise
        finally:
            shared.stop()


def _solve(run: Run, key: Key, solver: Solver, shared: SharedReplies) -> Result:
    record, gold, config = run.records[key.story], run.question(key), run.config
    rules, text = record.rules if config.rules else "", record.told(config.narrated)
    item = Item(rules, text, gold.wordings[key.wording], gold.options, record, gold)
    model = Recorder(shared, item)
    result = Result(story=key.story, question=key.question, wording=key.wording, id=record.id)
    try:
        is_open = not gold.options and record.domain != DEFAULT_DOMAIN
        if not is_open and (len(gold.options) < 2 or gold.answer not in gold.options):
            raise Skip("no options to choose the answer from")
        result = replace(result, replies=_to_grade(solver, solver.solve(item, model)))
    except PromptTooLong:
        result = replace(result, skipped=TOO_LONG)
    except Skip as reason:
        result = replace(result, skipped=str(reason) or "skipped by the solver")
    return replace(result, calls=tuple(model.calls.values())).graded(record)


def _to_grade(solver: Solver, solved: Reply | Sequence[Reply]) -> tuple[Graded, ...]:
    replies = solved if isinstance(solved, Sequence) else [solved]
    if not replies or not all(isinstance(reply, Reply) for reply in replies):
        raise TomworldError(f"The solver {solver.name} must return a Reply, or a list of them")
    return tuple(Graded(reply.text, reply.truncated, reply.refusal) for reply in replies)
