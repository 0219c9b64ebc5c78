"""A run's figures, and several runs side by side, as JSON values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from tomworld.evaluate.decay import fit_decay
from tomworld.evaluate.outcomes import BREAKDOWNS, Outcome, outcomes_of
from tomworld.evaluate.runs import Run
from tomworld.evaluate.steps import KINDS
from tomworld.grading import Verdict
from tomworld.intervals import clustered_interval
from tomworld.puzzles.mistake import Match

Figures = dict[str, Any]
NOT_SEARCHED = "not searched"


def summarise(run: Run) -> Figures:
    """Accuracy, its breakdowns, the fit against belief changes, and what wrong answers match."""
    return summary_of(run, list(outcomes_of(run)))


def summary_of(run: Run, outcomes: Sequence[Outcome]) -> Figures:
    asked = [outcome for outcome in outcomes if outcome.result.skipped is None]
    skipped = Counter(o.result.skipped for o in outcomes if o.result.skipped is not None)
    replies = [call.reply for outcome in outcomes for call in outcome.result.calls]
    matches = Counter(outcome.mistake.match for outcome in asked if outcome.mistake)
    targets = [r.search.model if r.search else NOT_SEARCHED for r in run.records]
    return {
        "name": run.name,
        "data": run.data,
        **run.config.model_dump(),
        **score(asked),
        "skipped": skipped.total(),
        "skipped_because": dict(skipped),
        "pending": len(run.items()) - len(outcomes),
        "calls": len(replies),
        "prompt_tokens": sum(reply.prompt_tokens for reply in replies),
        "completion_tokens": sum(reply.completion_tokens for reply in replies),
        "breakdowns": {
            name: _scores((group, o) for o in asked for group in o.groups.get(name, ()))
            for name in (*BREAKDOWNS, "action")
        },
        "consistency": _consistency(asked),
        "pairs": _pairs(asked),
        "steps": _steps(asked),
        "decay": _decay(asked),
        "wrong_answers_match": {match.value: matches[match] for match in Match},
        "found_against": _scores(
            (targets[o.result.story], o) for o in asked if o.groups["belief"] != ["control"]
        ),
    }


def transfer(summaries: Sequence[Figures]) -> dict[str, list[Figures | None]]:
    """For each model that stories were found against, each run's score on them, less controls."""
    targets = {target for summary in summaries for target in summary["found_against"]}
    if targets <= {NOT_SEARCHED}:
        return {}
    return {
        target: [summary["found_against"].get(target) for summary in summaries]
        for target in sorted(targets, key=lambda target: (target == NOT_SEARCHED, target))
    }


def score(outcomes: Sequence[Outcome]) -> Figures:
    """Accuracy and chance are over the readable replies."""
    read = [o for o in outcomes if o.result.verdict is not Verdict.UNREADABLE]
    # By text, as a set may repeat one story under several ids.
    asked = Counter(o.record.text for o in read)
    right = Counter(o.record.text for o in read if o.result.verdict is Verdict.CORRECT)
    figures: Figures = {
        "stories": len({o.record.text for o in outcomes}),
        "questions": len(outcomes),
        "correct": right.total(),
        "wrong": len(read) - right.total(),
        "unreadable": len(outcomes) - len(read),
    }
    if not read:
        return figures | {"accuracy": None, "interval": None, "chance": None}
    interval = clustered_interval([(right[story], count) for story, count in asked.items()])
    return figures | {
        "accuracy": round(right.total() / len(read), 4),
        "interval": [round(end, 4) for end in interval],
        "chance": round(sum(o.question.chance for o in read) / len(read), 4),
    }


def in_order(groups: Iterable[str]) -> list[str]:
    """Numbers by their value, and beliefs from the easy to the hard."""
    first = ["control", "true belief", "false belief"]

    def rank(group: str) -> tuple[int, int, str]:
        number = re.match(r"[0-9]{1,9}", group)
        return [*first, group].index(group), int(number[0]) if number else 0, group

    return sorted(groups, key=rank)


def _scores(grouped: Iterable[tuple[str, Outcome]]) -> dict[str, Figures]:
    groups = defaultdict(list)
    for group, outcome in grouped:
        groups[group].append(outcome)
    return {group: score(groups[group]) for group in in_order(groups)}


def _steps(asked: Sequence[Outcome]) -> Figures | None:
    """For each depth, how many steps were of each kind."""
    counts = Counter(step for outcome in asked if outcome.steps for step in outcome.steps.kinds)
    depths = sorted({depth for depth, _ in counts})
    return {str(depth): {kind: counts[depth, kind] for kind in KINDS} for depth in depths} or None


def _consistency(asked: Sequence[Outcome]) -> Figures | None:
    """After FANToM (Kim et al. 2023): a fact counts only if every question on it is right.

    An object's place is one fact, whether the question is about its container, its room or who
    knows it. An unreadable reply is not a right one.
    """
    stories: dict[str, dict[object, bool]] = defaultdict(dict)
    for outcome in asked:
        question, facts = outcome.question, stories[outcome.record.text]
        if question.fact not in ("memory", "other"):
            fact = question.subject, question.state
            facts[fact] = facts.get(fact, True) and outcome.result.verdict is Verdict.CORRECT
    return _all_right(stories.values(), "facts")


def _pairs(asked: Sequence[Outcome]) -> Figures | None:
    """After BigToM: a question that twins answer differently counts only if both are right."""
    answers: dict[tuple[frozenset[str], str], list[Outcome]] = defaultdict(list)
    for outcome in asked:
        if twin := outcome.record.twin:
            answers[frozenset((outcome.record.id, twin)), outcome.question.question].append(outcome)
    twins: dict[object, dict[object, bool]] = defaultdict(dict)
    for (pair, wording), outcomes in answers.items():
        if len({outcome.question.answer for outcome in outcomes}) > 1:
            twins[pair][wording] = all(o.result.verdict is Verdict.CORRECT for o in outcomes)
    return _all_right(twins.values(), "pairs")


def _all_right(stories: Iterable[dict[object, bool]], unit: str) -> Figures | None:
    if not (counts := [(sum(units.values()), len(units)) for units in stories if units]):
        return None
    right, total = map(sum, zip(*counts, strict=True))
    interval = [round(end, 4) for end in clustered_interval(counts)]
    return {
        unit: total,
        "correct": right,
        "accuracy": round(right / total, 4),
        "interval": interval,
    }


def _decay(asked: Sequence[Outcome]) -> Figures | None:
    """A belief that never changed is left out, as the formula gives it no chance of error."""
    answers = [
        (o.record.text, o.changes, o.result.verdict is Verdict.CORRECT)
        for o in asked
        if o.changes and o.result.verdict is not Verdict.UNREADABLE
    ]
    if not answers:
        return None
    epsilon, interval = fit_decay(answers)
    return {
        "epsilon": round(epsilon, 4),
        "interval": [round(end, 4) for end in interval],
        "questions": len(answers),
        "by_changes": _scores((str(o.changes), o) for o in asked if o.changes),
    }
