"""The answers that people saved from a quiz, as runs that stand beside models'."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from tomworld.errors import TomworldError, explain
from tomworld.evaluate.results import Graded, Result
from tomworld.evaluate.runs import Config, Run
from tomworld.files import naming, read_objects, read_text
from tomworld.puzzles import Record

QUIZ_VERSION = 1
_MOST_BYTES = 2**24


class Answer(BaseModel):
    story: str
    question: str
    reply: str = ""
    unclear: bool = False
    note: str = ""


class Answers(BaseModel):
    quiz_version: Literal[1]
    name: str = ""
    narrated: bool = False
    rules: bool = True
    answers: list[Answer]


def is_answers(path: Path) -> bool:
    is_small_json = path.suffix.lower() == ".json" and path.is_file()
    return (
        is_small_json and path.stat().st_size < _MOST_BYTES and '"quiz_version"' in read_text(path)
    )


def read_answers(path: Path) -> Answers:
    _, data = next(read_objects(path))
    with naming(path):
        try:
            saved = Answers.model_validate(data)
        except ValidationError as error:
            raise TomworldError(explain(error)) from None
    return saved.model_copy(update={"name": saved.name.strip() or path.stem})


def run_of(person: Answers, records: Sequence[Record], data: str) -> Run:
    """It holds the questions that they answered."""
    known = {(record.id, q.question) for record in records for q in record.questions}
    if stray := next((a for a in person.answers if (a.story, a.question) not in known), None):
        raise TomworldError(f"{data} has no story {stray.story} that asks {stray.question!r}")
    replies = {(a.story, a.question): a.reply for a in person.answers if a.reply.strip()}
    if not replies:
        raise TomworldError(f"{person.name} answered no question")
    shown = {"narrated": person.narrated, "rules": person.rules}
    config = Config.model_validate({"model": f"person/{person.name}", "solver": "quiz", **shown})
    run = Run(person.name, data, config, [])
    for record in records:
        if asked := [q for q in record.questions if (record.id, q.question) in replies]:
            run.records.append(record := replace(record, questions=asked))
            for number, question in enumerate(asked):
                reply = Graded(replies.pop((record.id, question.question), ""))
                story = len(run.records) - 1
                result = Result(story=story, question=number, wording=0, id=record.id)
                result = replace(result, replies=(reply,))
                run.results[result.key] = result.graded(record)
    return run


def agreement(runs: Sequence[Run]) -> dict[str, Any] | None:
    """How often two people chose the same option, and that share above chance (Bennett's S)."""
    choices, chances = defaultdict(list), {}
    for run in runs:
        for key, result in run.results.items():
            if (question := run.question(key)).options and result.choice:
                choices[result.id, question.question].append(result.choice)
                chances[result.id, question.question] = question.chance
    shared = {key: own for key, own in choices.items() if len(own) > 1}
    if not shared:
        return None
    same = fmean(fmean(a == b for a, b in combinations(own, 2)) for own in shared.values())
    chance = fmean(chances[key] for key in shared)
    shares = {"agreement": same, "chance": chance, "above_chance": (same - chance) / (1 - chance)}
    return {"questions": len(shared)} | {name: round(value, 4) for name, value in shares.items()}


def flagged(people: Sequence[Answers]) -> list[dict[str, Any]]:
    """The questions that someone found unclear, those that most did first."""
    flags: dict[tuple[str, str], list[dict[str, str]]] = defaultdict(list)
    for person in people:
        for answer in person.answers:
            if answer.unclear:
                flags[answer.story, answer.question].append(
                    {"by": person.name, "note": answer.note}
                )
    ranked = sorted(flags.items(), key=lambda pair: -len(pair[1]))
    return [{"story": story, "question": asked, "flags": own} for (story, asked), own in ranked]
