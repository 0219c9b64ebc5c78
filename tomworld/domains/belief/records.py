"""Renewing the text and questions of a stored story."""

from dataclasses import replace

from tomworld.domains.belief.questions import ask, question_about
from tomworld.puzzles import Record


def asked_again(record: Record, max_order: int) -> Record:
    """With every question up to that order, and its own deeper ones, answered afresh."""
    if (story := record.story) is None:
        return record
    deeper = [
        question_about(story, old.chain, old.fact, old.subject, old.state)
        for old in record.questions
        if old.order > max_order and all(person in story.scene.people for person in old.chain)
    ]
    questions = ask(story, max_order) + [question for question in deeper if question]
    if record.source.get("command") == "import":  # It keeps its authors' words.
        text, stale = record.text, {"import"}
    else:  # If its actions were edited, what was written about the old ones no longer holds.
        text = story.text
        stale = set() if text == record.text else {"prose", "narration", "search", "twin"}
    return replace(record, text=text, questions=questions).with_fields(**dict.fromkeys(stale))
