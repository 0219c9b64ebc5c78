"""Which option a model would start to write, from as few passes over the prompt as possible."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod

Tokens = tuple[int, ...]
Predict = Callable[[Tokens], Sequence[Sequence[float]]]
"""One pass: the next token's probabilities after each prefix of the tokens, from the empty one."""

NEGLIGIBLE = 0.01
"""A branch this much less likely than the best spelling is not worth another pass."""


@dataclass(frozen=True, slots=True)
class _Prefix:
    """The first tokens of one spelling of an option: enough to tell it from the others."""

    option: str
    tokens: Tokens
    as_written: bool = field(compare=False)
    not_followed_by: Tokens = ()
    """For an option that starts another: "box" is "box" and then anything but "lid"."""

    @property
    def context(self) -> Tokens:
        return self.tokens if self.not_followed_by else self.tokens[:-1]


def spellings(option: str) -> list[str]:
    cases = (option, option[:1].upper() + option[1:], option[:1].lower() + option[1:])
    return list(dict.fromkeys(space + case for space in ("", " ") for case in cases))


def option_probabilities(
    spelled: Mapping[str, Sequence[Tokens]], is_blank: Callable[[int], bool], predict: Predict
) -> dict[str, float]:
    """`spelled` holds the tokens of each option's spellings, the one as written first."""
    prefixes = _prefixes(spelled, is_blank)
    known: dict[Tokens, Sequence[float]] = {}
    while prefix := _next_to_score(prefixes, known):
        for length, following in enumerate(predict(prefix.context)):
            known.setdefault(prefix.context[:length], following)
    totals = dict.fromkeys(spelled, 1e-300)
    sharing = Counter(
        _scored_tokens(prefix, known) for prefix in prefixes if prefix.context not in known
    )
    for prefix in prefixes:
        share = 1 if prefix.context in known else sharing[_scored_tokens(prefix, known)]
        totals[prefix.option] += _probability(prefix, known) / share
    total = sum(totals.values())
    return {option: value / total for option, value in totals.items()}


def _prefixes(
    spelled: Mapping[str, Sequence[Tokens]], is_blank: Callable[[int], bool]
) -> list[_Prefix]:
    written = {all_tokens[0] for all_tokens in spelled.values()}
    # "rose" does not count as a spelling of "Rose" when it is an option itself.
    claims = Counter(tokens for all_tokens in spelled.values() for tokens in set(all_tokens))
    kept = [
        (option, tokens)
        for option, all_tokens in spelled.items()
        for tokens in all_tokens
        if tokens == all_tokens[0] or (tokens not in written and claims[tokens] == 1)
    ]
    prefixes = []
    for option, tokens in kept:
        rivals = [other for name, other in kept if name != option]
        for length, token in enumerate(tokens, 1):
            rivals = [other for other in rivals if other[:length] == tokens[:length]]
            if not rivals and not is_blank(token):  # A lone space starts all kinds of words.
                prefixes.append(_Prefix(option, tokens[:length], tokens in written))
                break
        else:
            longer = {other[len(tokens)] for other in rivals if len(other) > len(tokens)}
            prefixes.append(_Prefix(option, tokens, tokens in written, tuple(sorted(longer))))
    return list(dict.fromkeys(prefixes))


def _next_to_score(
    prefixes: list[_Prefix], known: Mapping[Tokens, Sequence[float]]
) -> _Prefix | None:
    best = max((_probability(p, known) for p in prefixes if p.context in known), default=0.0)
    unscored = [
        prefix
        for prefix in prefixes
        if prefix.context not in known and _probability(prefix, known) >= NEGLIGIBLE * best
    ]
    # A pass answers for every prefix of its context, so of equally likely ones take the longest.
    return max(
        unscored,
        key=lambda p: (_probability(p, known), p.as_written, len(p.context)),
        default=None,
    )


def _scored_tokens(prefix: _Prefix, known: Mapping[Tokens, Sequence[float]]) -> Tokens:
    """The tokens whose probabilities are known so far."""
    return prefix.tokens[: sum(prefix.tokens[:i] in known for i in range(len(prefix.tokens)))]


def _probability(prefix: _Prefix, known: Mapping[Tokens, Sequence[float]]) -> float:
    """Exact once the prefix's context is known, and an upper bound until then."""
    tokens = _scored_tokens(prefix, known)
    probability = prod(float(known[tokens[:i]][token]) for i, token in enumerate(tokens))
    if prefix.tokens in known:
        probability *= max(
            0, 1 - sum(float(known[prefix.tokens][t]) for t in prefix.not_followed_by)
        )
    return probability
