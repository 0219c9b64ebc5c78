"""A step of a puzzle's story, as the narrator and the verifier are given it."""

from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple


class Check(NamedTuple):
    """A multiple-choice question that the judge answers about a passage."""

    aspect: str
    true: str | None
    """The statement that the judge must pick, or None if it must pick none."""
    altered: tuple[str, ...] = ()
    question: str = "Which of these does the passage tell?"


class WordRule(NamedTuple):
    """A regular expression that a passage must not match, or must. Names in it are masked."""

    pattern: str
    fault: str
    """What the narrator is told if the rule is broken."""
    required: bool = False
    certain: bool = True
    """If not, a match may be harmless, and a chat model as judge has the last word."""


@dataclass(frozen=True, slots=True)
class Step:
    text: str
    """Its plain words, which the narrator retells."""
    facts: tuple[str, ...] = ()
    """Short statements that the prose must make. By default, each sentence of `text`."""
    spoilers: tuple[str, ...] = ()
    """Short statements that the prose must not give away."""
    names: tuple[str, ...] = ()
    """People and things that the prose must name. It must not name those of other steps."""
    verbatim: bool = False
    """Whether the plain words are kept, as for instructions or a heading."""
    _: KW_ONLY
    gap: str = " "
    """What separates it from the step before, such as a blank line."""
    optional_names: tuple[str, ...] = ()
    unspoken_names: tuple[str, ...] = ()
    """Names that no character may say aloud."""
    checks: tuple[Check, ...] = ()
    """In place of `facts`, for a kind that knows how each could be got wrong."""
    word_rules: tuple[WordRule, ...] = ()
    aside: "Step | None" = None
    """Sentences that follow `text`. A narrator that cannot retell them leaves them as they are."""
    talk: "Talk | None" = None
    """How to write it as a conversation, in the dialogue style."""
    kind: str = ""
    """A word for what happens, such as "move". It picks the examples for a small narrator."""
    numbers: tuple[int, ...] | None = None
    """Which of the story's actions it tells, from 1. By default, its own place among the steps."""

    @property
    def full_text(self) -> str:
        return f"{self.text} {self.aside.text}" if self.aside else self.text


class Talk(NamedTuple):
    speakers: tuple[str, ...]
    """The first of them makes the point."""
    point: Step
    """What the conversation must get across."""
    before: str = ""
    after: str = ""
    """Plain sentences around the conversation."""
