"""Whether a passage tells what the engine says happened."""

from collections.abc import Sequence
from dataclasses import dataclass

from tomworld.errors import ModelError
from tomworld.infill.brief import Brief
from tomworld.infill.verifier.judges import UNREADABLE, Choice, Judge, ReadingJudge
from tomworld.infill.verifier.word_checks import faults_in, sure_fault
from tomworld.puzzles.step import Check
from tomworld.seeds import digest

WORDING = "wording"
"""The aspect whose accounts are objections to the passage."""
MAX_DOUBTS = 8
"""A passage with more is not worth a call."""


@dataclass(frozen=True, slots=True)
class Judgement:
    """One choice of the judge's. None stands for "none of these"."""

    aspect: str
    expected: str | None
    chosen: str | None

    @property
    def fault(self) -> str | None:
        if self.chosen == self.expected:
            return None
        if self.chosen == UNREADABLE:
            return "the judge gave no readable verdict"
        if self.chosen is None:
            return f"it does not make clear: {self.expected}"
        return self.chosen if self.aspect == WORDING else f"it wrongly suggests: {self.chosen}"


@dataclass(frozen=True, slots=True)
class Review:
    fault: str | None = None
    judgements: tuple[Judgement, ...] = ()


def verify(passage: str, brief: Brief, judge: Judge, reported: str = "") -> Review:
    """The judge reads back only a passage that passes the free checks, or its `reported` form."""
    first = screened(passage, brief, judge, brief.plain)
    if first.fault:
        return first
    second = read_back(reported or passage, checks_for(brief, judge), judge)
    return Review(second.fault, first.judgements + second.judgements)


def verify_all(passages: Sequence[tuple[str, Brief]], judge: Judge) -> list[Review]:
    """A chat model is asked about them all in one call."""
    if not isinstance(judge, ReadingJudge):
        return [verify(passage, brief, judge) for passage, brief in passages]
    reviews, asked = {}, {}
    for number, (passage, brief) in enumerate(passages):
        doubts = [str(fault) for fault in dict.fromkeys(faults_in(passage, brief))]
        if fault := sure_fault(passage, brief) or (doubts[MAX_DOUBTS:] and doubts[0]):
            reviews[number] = Review(fault)
        else:
            objections = [no_objection(brief.plain, doubts)] if doubts else []
            asked[number] = [*objections, *checks_for(brief, judge)]
    questions = [(passages[n][0], [*map(_blind, checks)]) for n, checks in asked.items()]
    for number, chosen in zip(asked, judge.choose_at_once(questions) if asked else (), strict=True):
        reviews[number] = _review(asked[number], chosen)
    return [reviews[number] for number in range(len(passages))]


def screened(passage: str, brief: Brief, judge: Judge, meant: str) -> Review:
    """The free checks. Their doubts stand unless a judge that reasons clears them."""
    faults = list(dict.fromkeys(faults_in(passage, brief)))
    if not (faults and reasons(judge)) or len(faults) > MAX_DOUBTS:
        return Review(next(map(str, faults), None))
    if fault := sure_fault(passage, brief):
        return Review(fault)
    return read_back(passage, [no_objection(meant, [*map(str, faults)])], judge)


def checks_for(brief: Brief, judge: Judge) -> tuple[Check, ...]:
    return (*brief.checks, nothing_else(brief.plain)) if reasons(judge) else brief.checks


def reasons(judge: Judge) -> bool:
    return bool(getattr(judge, "reasons", False))


def read_back(passage: str, checks: Sequence[Check], judge: Judge) -> Review:
    chosen = judge.choose(passage, [_blind(check) for check in checks])
    if len(chosen) != len(checks):
        raise ModelError(f"{judge.name} must return one account, or None, for each choice")
    return _review(checks, chosen)


def _review(checks: Sequence[Check], chosen: Sequence[str | None]) -> Review:
    judgements = tuple(
        Judgement(c.aspect, c.true, pick) for c, pick in zip(checks, chosen, strict=True)
    )
    return Review(next((r.fault for r in judgements if r.fault), None), judgements)


def _blind(check: Check) -> Choice:
    """In an order that depends on the words alone."""
    accounts = [*check.altered, *([check.true] if check.true else [])]
    return Choice(check.question, tuple(sorted(accounts, key=digest)), check.true is not None)


def nothing_else(plain: str) -> Check:
    """An open question, for a judge that reasons."""
    more = (
        "Beyond that, the passage adds or changes something that matters: someone enters or leaves "
        "a room or says where they are going; an object named above is moved, changed or "
        "revealed; a container is left open; someone else sees, hears, misses or suspects what "
        "happens; or more is told of where such an object is or what was done to it."
    )
    return Check("addition", None, (more,), f"{_only(plain)}\nWhich of these is so?")


def no_objection(plain: str, doubts: Sequence[str]) -> Check:
    """Has a judge that reasons confirm or clear what the free checks only guess."""
    asks = (
        "A search for words objects to it as follows, often wrongly. An objection is right only "
        "if the words in question change who is in which room, where an object named above is, or "
        "who knows of it, or if they are no part of the story. Which objection is right?"
    )
    return Check(WORDING, None, tuple(doubts), f"{_only(plain)}\n{asks}")


def _only(plain: str) -> str:
    return f"Mood, gestures, work and small talk aside, the passage should tell only this: {plain}"
