"""Each result beside all that it can be grouped by."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from tomworld.evaluate.diagnosis import FACTS, Diagnosis, belief_changes, diagnose
from tomworld.evaluate.results import Result
from tomworld.evaluate.runs import Run
from tomworld.grading import Verdict
from tomworld.puzzles.question import Question
from tomworld.puzzles.record import Record

BREAKDOWNS = {
    "belief": "Belief",
    "order": "Order",
    "effective_order": "Effective order",
    "interesting": "Interesting",
    "fact": "Question kind",
    "wording": "Wording",
    "action": "Action kind",
    "people": "People",
    "length": "Length in steps",
    "words": "Length in words",
}
Groups = dict[str, list[str]]


@dataclass(frozen=True, slots=True)
class Outcome:
    result: Result
    record: Record
    question: Question
    groups: Groups
    """For each breakdown that applies, the groups that it is in."""
    changes: int | None
    diagnosis: Diagnosis | None
    """For a wrong answer."""


def outcomes_of(run: Run) -> Iterator[Outcome]:
    """In the order of the stories, whatever the order of the stored lines."""
    stories = [story_groups(record, run.config.narrated) for record in run.records]
    for key, result in sorted(run.results.items()):
        record, question = run.records[key.story], run.question(key)
        groups = stories[key.story] | question_groups(record, question, key.wording)
        diagnosis = None
        if result.verdict is Verdict.WRONG and result.choice:
            diagnosis = diagnose(record.story, question, result.choice)
        changes = belief_changes(record.story, question)
        yield Outcome(result, record, question, groups, changes, diagnosis)


def belief_of(record: Record, question: Question) -> str:
    """An imported question that the engine cannot place has no known kind of belief."""
    if not question.chain:
        return "other" if question.fact == "other" else "control"
    if question.false_belief:
        return "false belief"
    if record.story is None and question.fact not in ("state", "topic"):
        # Without actions, only the set's own control says what is really so.
        matter = (), question.fact, question.subject
        if all((q.chain, q.fact, q.subject) != matter for q in record.questions):
            return "other"
    return "true belief" if question.fact in FACTS else "other"


def question_groups(record: Record, question: Question, wording: int) -> Groups:
    belief = belief_of(record, question)
    groups = {"belief": [belief], "fact": [question.fact]}
    if question.chain or belief == "control":
        groups["order"] = [str(question.order)]
    if belief in ("true belief", "false belief"):
        groups["interesting"] = ["interesting" if question.interesting else "not interesting"]
    if question.effective_order is not None:
        groups["effective_order"] = [str(question.effective_order)]
    if question.chain:
        groups["wording"] = [f"wording {wording + 1}"]
    return groups


def story_groups(record: Record, narrated: bool) -> Groups:
    words = len(record.told(narrated).split())
    groups = {"words": [_band(words, (50, 100, 200, 400, 800, 1600))]}
    if story := record.story:
        groups["action"] = sorted(story.kinds)
        groups["people"] = [str(len(story.scene.people))]
        groups["length"] = [_band(story.length, (5, 10, 15, 25, 50, 100))]
    return groups


def _band(value: int, tops: tuple[int, ...]) -> str:
    index = bisect_left(tops, value)
    low = tops[index - 1] + 1 if index else 1
    return f"{low}–{tops[index]}" if index < len(tops) else f"{low}+"
