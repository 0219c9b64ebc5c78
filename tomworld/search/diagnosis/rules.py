"""Short rules that set a model's wrong answers apart from its right ones."""

from collections import defaultdict
from collections.abc import Sequence
from math import log

Rule = tuple[str, ...]
"""Features that must all hold."""
Observation = tuple[frozenset[str], bool]
"""A question's features, and whether it was answered wrongly."""

MOST_CLAUSES = 3
_BEAM = 12
_CLAUSE_COST = 5.0
"""In log likelihood. Among hundreds of features, some gain nearly this much by chance."""


def find_rules(observations: Sequence[Observation], most: int) -> list[Rule]:
    """The best rule, then the best for the questions that it leaves, and so on."""
    # Each set of questions is the bits of one integer, which makes a rule quick to count.
    having: dict[str, int] = defaultdict(int)
    wrong = 0
    for number, (features, is_wrong) in enumerate(observations):
        wrong |= is_wrong << number
        for feature in sorted(features):
            having[feature] |= 1 << number
    rest, rules = (1 << len(observations)) - 1, list[Rule]()
    while len(rules) < most and (found := _best_rule(having, wrong, rest)):
        rules.append(found[0])
        rest &= ~found[1]
    return rules


def _best_rule(having: dict[str, int], wrong: int, among: int) -> tuple[Rule, int] | None:
    best: tuple[float, Rule, int] = 0, (), 0
    beam: list[tuple[Rule, int]] = [((), among)]
    for size in range(1, MOST_CLAUSES + 1):
        # Of rules that match the same questions, the one in the fewest words is kept.
        longer = [
            ((*rule, name), bits & own) for rule, bits in beam for name, own in having.items()
        ]
        shortest = {bits: rule for rule, bits in sorted(longer, key=lambda r: -len("".join(r[0])))}
        scored = [
            (_gain(bits, wrong, among) - _CLAUSE_COST * size - len("".join(rule)) / 200, rule, bits)
            for bits, rule in shortest.items()
        ]
        scored.sort(reverse=True)
        best = max([best, *scored[:1]])
        beam = [(rule, bits) for _, rule, bits in scored[:_BEAM]]
    return best[1:] if best[1] else None


def _gain(matching: int, wrong: int, among: int) -> float:
    """The log likelihood gained by giving the matching questions a higher error rate."""
    inside = (matching & wrong).bit_count(), matching.bit_count()
    whole = (among & wrong).bit_count(), among.bit_count()
    if inside[0] * whole[1] <= whole[0] * inside[1]:
        return 0
    outside = whole[0] - inside[0], whole[1] - inside[1]
    return _likelihood(*inside) + _likelihood(*outside) - _likelihood(*whole)


def _likelihood(wrong: int, total: int) -> float:
    return sum(count * log(count / total) for count in (wrong, total - wrong) if count)
