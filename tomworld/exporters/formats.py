"""Each format: its rows, its kind of file, and any files that go beside them."""

from collections.abc import Callable, Iterable, Mapping
from typing import BinaryIO, NamedTuple

from tomworld.exporters.examples import Selection
from tomworld.exporters.exploretom import exploretom_rows
from tomworld.exporters.training import dpo_rows, grpo_rows, sft_rows, verl_rows
from tomworld.exporters.writers import Rows, write_csv, write_json_lines, write_parquet
from tomworld.puzzles.record import Record


class Format(NamedTuple):
    rows: Callable[[Iterable[Record], Selection], Rows]
    suffix: str = ".jsonl"
    write: Callable[[Rows, BinaryIO], None] = write_json_lines
    task: Mapping[str, str] = {}
    """The files that make the rows a task, each with its template in `tasks/`."""


def _task_rows(records: Iterable[Record], selection: Selection) -> Rows:
    for name, record, question, _, prompt in selection.examples(records):
        options = list(dict.fromkeys([*question.options, question.answer]))
        yield {
            "id": name,
            "story": record.id,
            "prompt": prompt,
            "answer": question.answer,
            "options": options,
            "label": options.index(question.answer),
            "fact": question.fact,
            "order": question.order,
            "kind": ("true_belief", "false_belief")[question.false_belief]
            if question.chain
            else "control",
        }


FORMATS = {
    "sft": Format(sft_rows),
    "dpo": Format(dpo_rows),
    "grpo": Format(grpo_rows),
    "verl": Format(verl_rows, ".parquet", write_parquet),
    "exploretom": Format(exploretom_rows, ".csv", write_csv),
    "inspect": Format(_task_rows, task={"task.py": "inspect.txt"}),
    "lm-eval": Format(
        _task_rows,
        task={
            "tomworld.yaml": "lm_eval_reply.txt",
            "tomworld_choice.yaml": "lm_eval_choice.txt",
            "tomworld_task.py": "lm_eval.txt",
        },
    ),
}
