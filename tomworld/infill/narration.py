"""One story, narrated passage by passage."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, get_args

from tomworld.errors import TomworldError
from tomworld.infill.prompts import Manuscript
from tomworld.infill.styles import prose
from tomworld.infill.styles.dialogue import conversation
from tomworld.infill.styles.soft import implied_passage
from tomworld.infill.writer import Attempts, Passage, Writer
from tomworld.puzzles import Puzzle, Step
from tomworld.puzzles.fields import CastNotes
from tomworld.puzzles.names import Names
from tomworld.puzzles.step import OPENING

Style = Literal["prose", "dialogue", "soft"]
STYLES: tuple[str, ...] = get_args(Style)
NARRATION_VERSION = 1
MAX_TRIES = MAX_CANDIDATES = 20
MAX_DEPTH = 4
"""A tree has up to 2 ** depth leaves."""


@dataclass(frozen=True, slots=True)
class NarrationOptions:
    style: str = "prose"
    tries: int = 3
    candidates: int = 2
    depth: int = 2
    strict: bool = False

    def __post_init__(self) -> None:
        limits = {"tries": MAX_TRIES, "candidates": MAX_CANDIDATES, "depth": MAX_DEPTH}
        for name, most in limits.items():
            if not 1 <= getattr(self, name) <= most:
                raise TomworldError(f"`{name}` must be from 1 to {most}, not {getattr(self, name)}")


def script_for(
    puzzle: Puzzle, writer: Writer, options: NarrationOptions, cast: CastNotes
) -> Manuscript | None:
    """None if a step fails and the options are strict. Nothing more is then paid for."""
    names = puzzle.names()
    script = Manuscript(cast.setting or "an ordinary building", cast.roles)
    if not writer.is_small:  # Its prompts would make no use of them.
        prose.write_goals(writer, script, names)
    for step in numbered_steps(puzzle):
        if step.kind == OPENING:
            premise = puzzle.soft_premise if options.style == "soft" else ""
            passage = prose.opening(writer, script, step, names, premise)
        elif step.verbatim:
            passage = _plain(step)
        else:
            passage = _passage(writer, script, step, names, options)
            if options.strict and not _is_as_asked(passage):
                return None
            passage = _laid_out(passage, script.passages, options.style)
        script.passages.append(passage)
    return script


def numbered_steps(puzzle: Puzzle) -> list[Step]:
    return [
        replace(step, numbers=() if step.verbatim else (place,)) if step.numbers is None else step
        for place, step in enumerate(puzzle.steps(), 1)
    ]


def unnarrated(puzzle: Puzzle) -> Manuscript:
    return Manuscript("", {}, passages=[_plain(step) for step in numbered_steps(puzzle)])


def _plain(step: Step) -> Passage:
    return Passage(step.numbers or (), step.full_text, Attempts(None), step.gap)


def _is_as_asked(passage: Passage) -> bool:
    is_implied = all(tree["implied"] for tree in passage.trees or ())
    return passage.attempts.text is not None and is_implied


def fields_for(script: Manuscript, writer: Writer, style: str) -> dict[str, Any]:
    """The record's `prose` and `narration`."""
    text, passages = "", []
    for passage in script.passages:
        text += passage.gap if text else passage.gap.lstrip()
        start, text = len(text), text + passage.text
        passages.append(_entry(passage, start, len(text)))
    trees = (tree for passage in script.passages for tree in passage.trees or ())
    narration = {
        "version": NARRATION_VERSION,
        "style": style,
        "narrator": writer.narrator.name,
        "judge": writer.judge.name,
        "perception_implied": any(tree["implied"] for tree in trees),
        "goals": script.goals,
        "passages": passages,
    }
    return {"prose": text, "narration": narration}


def _passage(
    writer: Writer, script: Manuscript, step: Step, names: Names, options: NarrationOptions
) -> Passage:
    if options.style == "dialogue" and step.talk:
        return conversation(writer, script, step, step.talk, names)
    if options.style == "soft" and step.implied:
        return implied_passage(writer, script, step, step.implied, names, options.depth)
    return prose.passage_for(writer, script, step, names)


def _laid_out(passage: Passage, earlier: Sequence[Passage], style: str) -> Passage:
    """A conversation stands apart, and a soft story's chapter ends with something implied."""
    if not earlier or passage.gap != " ":
        return passage
    last = earlier[-1]
    if style != "soft":
        return replace(passage, gap="\n\n") if "\n" in last.text else passage
    if last.chapter and not last.trees:
        return replace(passage, chapter=last.chapter)
    chapter = (last.chapter or 0) + 1
    return replace(passage, gap=f"\n\nChapter {chapter}\n", chapter=chapter)


def _entry(passage: Passage, start: int, end: int) -> dict[str, Any]:
    attempts = passage.attempts
    return {
        "steps": list(passage.steps),
        "start": start,
        "end": end,
        "narrated": attempts.text is not None,
        "kept": attempts.kept,
        "verdicts": [asdict(judgement) for judgement in attempts.judgements],
        "rejected": [asdict(rejection) for rejection in attempts.rejected],
        **({"chapter": passage.chapter} if passage.chapter else {}),
        **({"perceptions": passage.trees} if passage.trees else {}),
    }
