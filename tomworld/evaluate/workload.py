"""What an evaluation would ask, for a dry run."""

from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

from tomworld.evaluate.solver import Item, Skip, Solver
from tomworld.models import Reply, Request
from tomworld.models.projection import ANSWER_TOKENS, Workload
from tomworld.puzzles import Record

_EXAMPLES = 40
_REASONING_TOKENS = 250


class _Oracle:
    """Takes the model's place, and notes what a solver asks of one that is always right."""

    name = "dry run"

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.answer = ""

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        self.requests += requests
        return [Reply(self._reply_to(request)) for request in requests]

    def _reply_to(self, request: Request) -> str:
        if not request.options:
            return f"Answer: {self.answer}"
        return self.answer if self.answer in request.options else request.options[0]


def evaluation_workload(
    records: Sequence[Record], solver: Solver, *, narrated: bool, rules: bool, all_wordings: bool
) -> Workload:
    items = [
        Item(record.rules if rules else "", record.told(narrated), text, q.options, record, q)
        for record in records
        for q in record.questions
        for text in (q.wordings if all_wordings else q.wordings[:1])
    ]
    examples = items[:: max(len(items) // _EXAMPLES, 1)]
    oracle, solver = _Oracle(), solver.prepared(records)
    for item in examples:
        oracle.answer = item.gold.answer
        with suppress(Skip):
            solver.solve(item, oracle)
    asked = oracle.requests
    lengths = [ANSWER_TOKENS if request.options else _REASONING_TOKENS for request in asked]
    return Workload(asked, len(asked) * len(items) / len(examples), None, fmean(lengths or [0]))
