"""The words that solvers add to the standard prompt."""

from tomworld.evaluate.solver import Item
from tomworld.models import Request
from tomworld.puzzles.domain import domain_named
from tomworld.puzzles.question import menu, prompt_for

_REASON = 'Reason step by step, then end with a line of the form "Answer: ...", giving one of'


def asked(item: Item) -> str:
    """The standard prompt, less its demand for a bare answer."""
    return "\n\n".join(filter(None, (item.rules, item.text, f"Question: {item.question}")))


def hint_for(item: Item) -> str:
    """Each kind of puzzle has its own. An imported set gets that of the kind that it is like."""
    domain = item.record.domain
    if (source := item.record.source.get("format")) == "true-detective":
        domain = "detective"
    elif source == "musr" and "murderer" in item.question:
        domain = "mystery"
    elif source == "musr" and all(":" in option for option in item.options):
        domain = "teams"
    hint: str = domain_named(domain).puzzle_type.hint
    return hint


def for_reasoning(item: Item, hint: str = "") -> str:
    demand = f"{_REASON}: {menu(item.options)}." if item.options else "Reason step by step first."
    return "\n".join(filter(None, (asked(item), hint, demand)))


def answer_after(item: Item, reasoning: str) -> Request:
    """Asks for the answer alone, with the reasoning given."""
    text = f"{item.text}\n\nReasoning:\n{reasoning}" if reasoning else item.text
    return Request(prompt_for(item.rules, text, item.question, item.options), item.options)
