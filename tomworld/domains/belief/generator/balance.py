"""Choosing questions so that no story-blind baseline beats chance."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from tomworld.puzzles import Puzzle
from tomworld.puzzles.guesses import guesses
from tomworld.puzzles.question import Question

Baseline = tuple[str, str]
"""The fact that is asked about, and the baseline's name."""
Change = dict[Baseline, float]

_SLACK = 0.75
_SLACK_SHARE = 0.01
"""A baseline may be this many answers from chance, or this share of them if that is more."""


class Balance:
    """Keeps each baseline's running lead over chance, so that a set can be streamed.

    Leads are kept for each fact apart, so the questions of any one fact are balanced too.
    """

    def __init__(self, certify: int | None) -> None:
        self._certify = certify
        self._leads: Change = {}
        self._asked: Counter[Baseline] = Counter()

    def choose(self, stories: Sequence[tuple[Puzzle, list[Question]]], random: Random) -> set[int]:
        """The `id` of each belief question to keep, of stories that stand or fall together.

        Nothing counts until it is passed to `keep`.
        """
        candidates = [
            (question, _change(puzzle, question))
            for puzzle, questions in stories
            for question in questions
            if self._is_wanted(question)
        ]
        random.shuffle(candidates)
        kept: set[int] = set()
        for fact in dict.fromkeys(question.fact for question, _ in candidates):
            same = [pair for pair in candidates if pair[0].fact == fact]
            kept.update(id(question) for question, _ in self._thinned(same))
        return kept

    def keep(self, puzzle: Puzzle, questions: list[Question]) -> None:
        for question in questions:
            for baseline, change in _change(puzzle, question).items() if question.chain else ():
                self._leads[baseline] = self._leads.get(baseline, 0) + change
                self._asked[baseline] += 1

    def _is_wanted(self, question: Question) -> bool:
        if self._certify:
            return question.is_certified and question.order == self._certify
        return bool(question.chain)

    def _thinned(self, pairs: list[tuple[Question, Change]]) -> list[tuple[Question, Change]]:
        """Drop whichever question tips the balance most, until no baseline is too far out."""
        leads = {b: self._leads.get(b, 0.0) for _, change in pairs for b in change}
        for _, change in pairs:
            for baseline, value in change.items():
                leads[baseline] += value
        slack = {b: max(_SLACK, _SLACK_SHARE * self._asked[b]) for b in leads}
        while pairs:
            # Certified questions are false beliefs by construction, so some baselines must trail.
            tilt = {b: lead for b, lead in leads.items() if lead > 0 or not self._certify}
            if all(abs(lead) <= slack[b] + 1e-9 for b, lead in tilt.items()):
                break
            worst = max(pairs, key=lambda pair: sum(tilt.get(b, 0) * v for b, v in pair[1].items()))
            pairs = [pair for pair in pairs if pair is not worst]
            for baseline, value in worst[1].items():
                leads[baseline] -= value
        return pairs


def _change(puzzle: Puzzle, question: Question) -> Change:
    chance = 1 / len(question.options)
    return {
        (question.fact, baseline): (guess == question.answer) - chance
        for baseline, guess in guesses(puzzle, puzzle.text, question).items()
        if not baseline.endswith(("room", "whereabouts"))
    }
