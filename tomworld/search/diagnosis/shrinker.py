"""The smallest story that still shows a weakness, and a twin that does not."""

from collections.abc import Iterator
from random import Random

from tomworld.grading import Verdict
from tomworld.puzzles import AnyDomain
from tomworld.search.asker import Asked, Asker
from tomworld.search.candidate import Answer
from tomworld.search.diagnosis.rules import Rule

CALLS = 45
"""The most that one example and its twin may take."""
_TWIN_CALLS = 8
_RECHECK_CALLS = 10

Example = tuple[Asked, Answer]


def shrunk(
    domain: AnyDomain, asker: Asker, rule: Rule, start: Example, random: Random
) -> tuple[Example, bool]:
    """Keeps each smaller story that the model still gets wrong, as Hypothesis does.

    Also returns whether the result is a failure, which a slip along the way would not be.
    """
    path, stop = [start], asker.calls + CALLS - _TWIN_CALLS
    tried: set[str] = set()
    while True:
        size = len(path[-1][0][0].text)
        smaller = [
            (puzzle, probe)
            for puzzle, probe in _neighbours(domain, path[-1][0], random)
            if len(puzzle.text) < size
            and puzzle.text not in tried
            and puzzle.features(probe.question).issuperset(rule)
        ]
        smaller.sort(key=lambda asked: len(asked[0].text))
        if not (found := _first(Verdict.WRONG, smaller, asker, stop - _RECHECK_CALLS, tried)):
            break
        path.append(found)
    for example in reversed(path):
        if asker.calls < stop and asker.is_failure(domain, *example[0], random):
            return example, True
    return path[-1], False


def twin_of(
    domain: AnyDomain, asker: Asker, rule: Rule, example: Asked, random: Random
) -> Example | None:
    """A story one edit away on which the model gets the same question right."""
    size = len(example[0].text)
    twins = sorted(
        _neighbours(domain, example, random),
        key=lambda t: (t[0].features(t[1].question).issuperset(rule), abs(len(t[0].text) - size)),
    )
    return _first(Verdict.CORRECT, twins, asker, asker.calls + _TWIN_CALLS, set())


def _neighbours(domain: AnyDomain, asked: Asked, random: Random) -> Iterator[Asked]:
    puzzle, probe = asked
    for other in domain.neighbours(puzzle, random):
        if question := other.same_question(probe.question):
            yield other, probe._replace(question=question, options=question.options)


def _first(
    wanted: Verdict, candidates: list[Asked], asker: Asker, stop: int, tried: set[str]
) -> Example | None:
    for asked in candidates:
        if asked[0].text not in tried and asker.calls < stop:
            tried.add(asked[0].text)
            for answer in asker.ask([asked]):
                if answer.verdict is wanted:
                    return asked, answer
    return None
