"""A question, and the prompt that puts it to a model."""

from collections.abc import Sequence
from dataclasses import dataclass

YES_NO = ("yes", "no")


@dataclass  # No slots: orjson writes a plain dataclass faster.
class Question:
    question: str
    answer: str
    options: tuple[str, ...]
    """Empty if the puzzle judges a reply in some other way."""
    chain: tuple[str, ...] = ()
    fact: str = "other"
    """What is asked of a belief story. A control of another kind of puzzle has "memory"."""
    subject: str = ""
    state: str | None = None
    rewordings: tuple[str, ...] = ()
    false_belief: bool = False
    interesting: bool = False
    contested: bool = False
    effective_order: int | None = None
    shortcut_free: bool | None = None
    order_sensitive: bool | None = None

    @property
    def wordings(self) -> tuple[str, ...]:
        return self.question, *self.rewordings

    @property
    def order(self) -> int:
        return len(self.chain)

    @property
    def chance(self) -> float:
        """How often a blind guess is right."""
        return 1 / len(self.options) if self.options else 0.0

    @property
    def is_control(self) -> bool:
        """Whether it only checks that a model followed the story."""
        return not self.chain and self.fact != "other"

    @property
    def is_belief(self) -> bool:
        """Whether it asks what somebody believes, in a form that the engine can answer."""
        return bool(self.chain) and self.fact != "other"

    @property
    def is_certified(self) -> bool:
        """No shorter chain gives its answer, and each layer rests on an action of its own."""
        return bool(self.shortcut_free) and self.effective_order == len(self.chain)

    def as_option(self, answer: str | None) -> str | None:
        """The engine's answer in its words. An imported set may have its own yes and no."""
        if answer in YES_NO and answer not in self.options and len(self.options) == 2:
            return self.options[YES_NO.index(answer)]
        return answer


def prompt_for(rules: str, text: str, wording: str, options: Sequence[str]) -> str:
    """The question comes last, so that prompts about one story share a prefix."""
    question = f"Question: {wording}"
    if options:
        question += f"\nAnswer with exactly one of: {menu(options)}."
    return "\n\n".join(part for part in (rules, text, question) if part)


def inviting_reasons(prompt: str, question: Question) -> str:
    """For a model that may reason first. A reward reads nothing but that last line."""
    if not question.options:  # The puzzle's own text gives the form of a reply.
        return prompt
    return f'{prompt}\nYou may reason first. If you do, end with one line "Answer: ...".'


def menu(options: Sequence[str]) -> str:
    return ("; " if any("," in option for option in options) else ", ").join(options)
