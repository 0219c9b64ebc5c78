"""The reasoning that leads to a question's answer, as data."""

from dataclasses import dataclass

STYLES = ("explicit", "implicit")


@dataclass(frozen=True, slots=True, kw_only=True)
class TraceStep:
    number: int
    text: str
    goal: str = ""
    """What the step works out, as a short question that does not give the result away."""
    value: str | None = None
    """The step's result, in a word or two."""
    options: tuple[str, ...] = ()
    """The results that the step could have had."""
    inputs: tuple[int, ...] = ()
    """The numbers of the earlier steps that it uses. They make the trace a graph."""


@dataclass(frozen=True, slots=True)
class Trace:
    steps: tuple[TraceStep, ...]
    conclusion: str
    answer: str | None
    """The computed answer, which an imported label may contradict. None is no definite belief."""

    def __str__(self) -> str:
        lines = [f"Step {step.number}: {step.text}" for step in self.steps]
        return "\n".join([*lines, self.conclusion, f"Answer: {self.answer or 'unknown'}"])
