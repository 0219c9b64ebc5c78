"""What might draw a reader to an option, rightly or wrongly.

None of these says how much it draws: that is learned from each model's own replies.
"""

from bisect import bisect_left
from typing import NamedTuple

from tomworld.actions import Enter, Leave, Story
from tomworld.domains.belief.facts import fact_of
from tomworld.puzzles.question import YES_NO, Question


class Mention(NamedTuple):
    step: int
    option: str
    role: str
    """An action's "target", such as where it moves something to, or else its "origin"."""


class OptionFeatures:
    """Where in a story each name comes up."""

    def __init__(self, story: Story) -> None:
        self._story = story
        self._actions = story.actions
        self._sentences = story.sentences
        self._steps: dict[str, list[int]] = {}
        self._mentions: dict[tuple[str, ...], list[Mention]] = {}

    def of(self, question: Question) -> dict[str, list[str]]:
        """The names of the features that point at each option."""
        features: dict[str, list[str]] = {option: [] for option in question.options}
        chain, fact = question.chain, question.fact

        def point(option: str | None, feature: str) -> None:
            if option in features:
                features[option].append(feature)

        point(question.answer, "gold")
        if chain:
            point(question.answer, f"gold {fact} false={question.false_belief} order={len(chain)}")
        if asked := fact_of(question):
            point(asked.answer(self._story, ()), "real")
            if len(chain) > 1:
                point(asked.answer(self._story, chain[:1]), "first person's own")
                point(asked.answer(self._story, chain[-1:]), "last person's own")
        if question.options == YES_NO:
            point("yes", f"yes {fact}")
            steps = self._steps_naming(question.state or question.subject)
            named = aimed = [Mention(step, "yes", "target") for step in steps]
        else:
            named = self._mentions_of(question.options)
            aimed = [mention for mention in named if mention.role == "target"]
            self._positions(named, aimed, features)
        for who, person in (("last", chain[-1:]), ("first", chain[:-1][:1])):
            if person:
                self._associations(who, person[0], named, aimed, features)
        return features

    def _positions(
        self, named: list[Mention], aimed: list[Mention], features: dict[str, list[str]]
    ) -> None:
        for step, option, role in named:
            features[option].append(f"{role} of {self._actions[step].name}")
        if aimed:
            features[aimed[0].option].append("first")
            features[aimed[-1].option].append("last")
            if aimed[-1].step == len(self._actions) - 1:
                features[aimed[-1].option].append("at the very end")

    def _associations(
        self,
        who: str,
        person: str,
        named: list[Mention],
        aimed: list[Mention],
        features: dict[str, list[str]],
    ) -> None:
        """How the option stands to a person in the question."""
        theirs, actions = self._steps_naming(person), self._actions
        for step, option, role in named:
            if step in theirs:
                part = "does" if getattr(actions[step], "person", None) == person else "is named in"
                features[option].append(f"{who} {part} {actions[step].name}, {role}")
        if beside := [option for step, option, _ in aimed if step in theirs]:
            features[beside[0]].append(f"{who}'s first")
            features[beside[-1]].append(f"{who}'s last")
        else:  # Someone who is never named beside an option leaves a reader only position to go by.
            for found in features.values():
                found += [
                    f"{who} apart, {feature}"
                    for feature in found
                    if feature in ("gold", "first", "last")
                ]
        for step in theirs:
            if isinstance(action := actions[step], (Enter, Leave)):
                before, after = bisect_left(aimed, (step,)), bisect_left(aimed, (step + 1,))
                if before:
                    features[aimed[before - 1].option].append(f"just before {who}'s {action.name}")
                if after < len(aimed):
                    features[aimed[after].option].append(f"just after {who}'s {action.name}")

    def _mentions_of(self, options: tuple[str, ...]) -> list[Mention]:
        if options not in self._mentions:
            self._mentions[options] = sorted(
                Mention(step, option, self._role(step, option))
                for option in options
                for step in self._steps_naming(option)
            )
        return self._mentions[options]

    def _role(self, step: int, option: str) -> str:
        action = self._actions[step]
        targets = getattr(action, "container", None), getattr(action, "room", None)
        return "target" if option in targets else "origin"

    def _steps_naming(self, name: str) -> list[int]:
        if name not in self._steps:
            self._steps[name] = [i for i, text in enumerate(self._sentences) if name in text]
        return self._steps[name]
