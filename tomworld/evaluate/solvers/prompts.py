"""The words that solvers add to the standard prompt."""

from tomworld.evaluate.solver import Item
from tomworld.models import Request
from tomworld.puzzles.question import menu

STRATEGY = (
    "Use this method. List the people in the question, in order. Go through the story one event "
    "at a time, and note who is where. An event counts only if the first of those people "
    "perceives it and has reason to think that each of the others does too. For a question about "
    "what is really so, every event counts, but not what people merely say. Keep track of what "
    "the events that count imply, ignore the rest, and answer from the last state of things."
)
_REASON = 'Reason step by step, then end with a line of the form "Answer: ...", giving one of'


def asked(item: Item) -> str:
    """The standard prompt, less its demand for a bare answer."""
    return "\n\n".join(filter(None, (item.rules, item.text, f"Question: {item.question}")))


def for_reasoning(item: Item, strategy: str = "") -> str:
    lines = asked(item), strategy, f"{_REASON}: {menu(item.options)}."
    return "\n".join(filter(None, lines))


def answer_after(item: Item, reasoning: str) -> Request:
    """Asks for the answer alone, with the reasoning given."""
    demand = f"Question: {item.question}\nAnswer with exactly one of: {menu(item.options)}."
    parts = item.rules, item.text, f"Reasoning:\n{reasoning}" if reasoning else "", demand
    return Request("\n\n".join(filter(None, parts)), item.options)
