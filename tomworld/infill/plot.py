"""The plot: a goal for each person, and a reason for each step.

It guides the narrator and is no part of the text, so no judge reads it.
"""

import re
from collections.abc import Sequence
from functools import partial

from tomworld.infill import small_prompts
from tomworld.infill.brief import Brief
from tomworld.infill.cleanup import first_line, numbered
from tomworld.infill.prompts import Manuscript, plot_request
from tomworld.infill.verifier.review import Review
from tomworld.infill.verifier.word_checks import sure_fault
from tomworld.infill.writer import Task, Writer
from tomworld.models import Request
from tomworld.puzzles import Step
from tomworld.puzzles.names import Names


def write_plot(writer: Writer, script: Manuscript, steps: Sequence[Step], names: Names) -> None:
    """A small narrator gives only goals here, and finds its reasons as it writes."""
    if writer.is_small:
        for person in filter(script.roles.get, names.people):
            request = Request(
                small_prompts.goal(script.who(person), script.setting),
                examples=small_prompts.GOALS,
                length=24,
            )
            review = partial(_goal_review, script, names, person)
            task = Task(lambda _, request=request: request, review, trim=first_line)  # type: ignore[misc]
            if goal := writer.write([task], "goal", person).text:
                script.goals[person] = goal
        return
    reply = writer.draft(plot_request(script, names.people, steps), "plot")
    for person in names.people:
        found = re.search(rf"^{re.escape(person)} wants to .+", reply, re.MULTILINE)
        if found and not _goal_review(script, names, person, found[0]).fault:
            script.goals[person] = found[0]
    reasons = numbered(reply)
    for place, step in enumerate(steps, 1):
        if step.numbers and place in reasons:
            script.reasons[step.numbers[0]] = reasons[place]


def _goal_review(script: Manuscript, names: Names, person: str, text: str) -> Review:
    plain = f"{script.who(person)} in {script.setting}"
    allowed = tuple(names.found_in(plain))
    brief = Brief(plain=plain, names=names, needed=(person,), allowed=allowed, max_sentences=1)
    return Review(sure_fault(text, brief))
