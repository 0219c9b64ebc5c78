"""Ways to answer a belief question without following the story."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tomworld.actions import Story
from tomworld.puzzles.question import YES_NO, Question


def guesses(story: Story | None, text: str, question: Question) -> dict[str, str | None]:
    """What each baseline that applies would answer. None is a guess that is always wrong."""
    chain, options = question.chain, question.options
    found: dict[str, str | None] = {"first option": options[0]}
    if options == YES_NO:
        found["always yes"] = "yes"
    if question.fact == "container" and (mentions := _mentions(text, options)):
        found["first container"] = mentions[0]
        found["last container"] = mentions[-1]
        found["most-mentioned container"] = max(dict.fromkeys(mentions), key=mentions.count)
    if story is not None:
        matter = question.fact, question.subject, question.state
        if question.fact in ("container", "room", "whereabouts"):
            found["true place"] = story.view().answer(*matter)
        if len(chain) > 1:
            found["first person's belief"] = story.view(chain[:1]).answer(*matter)
            found["last person's belief"] = story.view(chain[-1:]).answer(*matter)
    return found


@lru_cache(maxsize=16)
def _mentions(text: str, options: tuple[str, ...]) -> Sequence[str]:
    longest_first = sorted(options, key=len, reverse=True)
    # One pattern for each story would spend its time compiling, so this scans for each name.
    spans: list[tuple[int, int, str]] = []
    for option in longest_first:
        start = text.find(option)
        while start >= 0:
            end = start + len(option)
            is_word = not _LETTER.match(text[start - 1 : start]) and not _LETTER.match(text, end)
            if is_word and not any(a <= start < b for a, b, _ in spans):
                spans.append((start, end, option))
            start = text.find(option, start + 1)
    return [option for _, _, option in sorted(spans)]


_LETTER = re.compile(r"\w")
