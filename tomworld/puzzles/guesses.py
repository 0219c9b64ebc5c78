"""Ways to answer a question of any kind without following the story."""

import re
from functools import lru_cache

from tomworld.puzzles.puzzle import Puzzle
from tomworld.puzzles.question import YES_NO, Question

_LETTER = re.compile(r"\w")


def guesses(puzzle: Puzzle | None, text: str, question: Question) -> dict[str, str | None]:
    """What each baseline answers, the most tempting first. None is always wrong."""
    found = dict(puzzle.guesses(question)) if puzzle else {}
    if question.options == YES_NO:
        found["always yes"] = "yes"
    elif named := [option for _, option in mentions(text, question.options)]:
        noun = question.fact if question.chain else "name"
        found[f"last {noun}"] = named[-1]
        found[f"most-mentioned {noun}"] = max(dict.fromkeys(named), key=named.count)
        found[f"first {noun}"] = named[0]
    if question.options:
        found["first option"] = question.options[0]
    return found


@lru_cache(maxsize=16)
def mentions(text: str, names: tuple[str, ...]) -> list[tuple[int, str]]:
    """Where each name stands in the text as whole words, and not as part of a longer name."""
    # Compiling a pattern for each story would take longer than this scan.
    spans: list[tuple[int, int, str]] = []
    for name in sorted(filter(None, names), key=len, reverse=True):
        longer, start = list(spans), text.find(name)
        while start >= 0:
            end = start + len(name)
            is_word = not _LETTER.match(text[start - 1 : start]) and not _LETTER.match(text, end)
            if is_word and not any(a <= start < b for a, b, _ in longer):
                spans.append((start, end, name))
            start = text.find(name, start + 1)
    return [(start, name) for start, _, name in sorted(spans)]
