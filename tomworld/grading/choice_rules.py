"""The rules that decide which option a reply chooses, given its clauses."""

import re
from itertools import takewhile

from tomworld.grading.clauses import (
    BARE,
    GAP,
    MARK,
    MINDS,
    SEEKS,
    THEREFORE,
    TURNS,
    Clause,
)

ANSWERS = re.compile(r"\banswer (?:to \w+ question )?(?:is|\w+ be) (?:[\w']+ ){0,4}@")
_THINKS = re.compile(
    r"(?<!\bi )\b(?:thinks?|believes?|expects?|assumes?|looks|searches|as far as)\b"
)
_IS_THERE = re.compile(
    r"\b(?:is|it's|remains|be|ends up) (?:(?:now|still|currently|located) )?(?:in|the) "
)
_MOVES = re.compile(r"(?!.*\b(?:first|originally|initially)\b).*\b(?:move|put|place|carrie)")
_IS_IN = re.compile(r"(?:\bis|'s|\bwas) (?:\w+ )?in\b")
_REALLY = re.compile(r"\b(?:really|actually|reality|fact|now|but|however|yet|whereas)\b")
_PUTS_FORWARD = re.compile(
    r"(?:\b(?:in|into|inside|on|to|for|by|with|is|was|be|it's|say|choose|pick|try|entered)|:)"
    rf" (?:[\w']+ ){{0,2}}@|, (?:the )?{MARK}$"
    rf"|^{MARK} (?:[,:(@]|(?:in|on|of|s?he|they|it|\w+ knows) )"
    rf"|^(?!.*\b\w+ed {MARK}$)(?:[\w']+ ){{0,3}}{MARK}$|{MARK} (?:holds|contains)"
)
# Anything may be said of an option, to clear it as well as to choose it. Only this chooses it.
_IS_THE_ONE = re.compile(
    rf"({MARK}) (?:\w+ly |must )?(?:(?:did|done|have done) it\b|(?:is|was|be) (?:\w+ly )?"
    r"(?:guilty|the (?:most likely |best |right |correct )?"
    r"(?:one|culprit|murderer|killer|thief|choice|option))\b)"
)
_OFF_THE_LIST = re.compile(r"(?:in |on )?the \w+(?: \w+)?$")
_CONCLUDES = re.compile(
    rf"(?:{THEREFORE}|(?:in )?conclusion|in summary|in short|this means|that means)\b"
)


def choose(clauses: list[Clause]) -> set[str]:
    """The options put forward, by the first rule that applies. More than one is a conflict."""
    # Doubt or a change of mind cancels all before it, and only a firm answer can follow. So does
    # a gap in the story, unless it explains an answer: "No. The story does not say that she heard."
    start, has_answered = 0, False
    for at, clause in enumerate(clauses):
        has_answered = has_answered or bool(BARE.match(clause.text))
        if clause.cancels or (not has_answered and GAP.search(clause.said)):
            start, has_answered = at + 1, False
        elif is_firm(clause):
            has_answered = True
    return _firm_choice(clauses[start:]) or (set() if start else _weak_choice(clauses))


def _firm_choice(clauses: list[Clause]) -> set[str]:
    """For a reply that gives an answer outright, or a belief."""
    naming = [clause for clause in clauses if clause.marks]
    if not naming:
        return set()
    first, last = naming[0], naming[-1]
    bare = [clause for clause in naming if BARE.match(clause.text)]
    beliefs = [clause for clause in naming if _states_belief(clause)]
    concludes = last in beliefs and bool(_CONCLUDES.match(last.text))

    # 1. It says what the answer is.
    if answers := [clause for clause in naming if ANSWERS.search(clause.text)]:
        stated = (clause.text.rpartition("answer ")[2] for clause in answers)
        return _marks(*bare[:1]) | set(re.findall(MARK, " ".join(stated)))
    # Or it says who did it: "Bo did it, and blamed Ana."
    if accused := {mark for clause in naming for mark in _IS_THE_ONE.findall(clause.text)}:
        return _marks(*bare[:1]) | accused
    # 2. A bare answer opens or closes the reply: "The basket. She missed the move to the box."
    if first in bare or last in bare:
        return _marks(*bare, *([last] if concludes or SEEKS.search(last.text) else []))
    # 3. A conclusion closes it: "So Anne will look in the basket."
    if concludes:
        return _marks(last, *([first] if first is clauses[0] and first in beliefs else []))
    # 4. It says where someone looks, or what they think, and any other place is background.
    if not beliefs:
        return set()
    seeks = any(SEEKS.search(clause.text) for clause in beliefs)
    later = takewhile(lambda clause: clause is not beliefs[-1], reversed(naming))
    rivals = [clause for clause in later if not _is_background(clause.text, seeks)]
    if not seeks and _IS_THERE.search(first.text):
        rivals.append(first)  # Beside a mere thought, "It is in the box" may well be the answer.
    return _marks(*beliefs, *rivals)


def _is_background(text: str, seeks: bool) -> bool:
    """Whether a clause after a belief only tells where the thing went, or really is."""
    if MINDS.search(text):
        return False
    return bool(_MOVES.match(text) or (_IS_IN.search(text) and (seeks or _REALLY.search(text))))


def _weak_choice(clauses: list[Clause]) -> set[str]:
    """For a reply that only says where the thing is or was."""
    places = [at for at, clause in enumerate(clauses) if clause.marks]
    if not places or _OFF_THE_LIST.match(clauses[0].said):
        return set()
    naming = [clauses[at] for at in places]
    first, last, later = naming[0], naming[-1], clauses[places[-1] + 1 :]
    concludes = bool(_CONCLUDES.match(last.text))
    # Beside a turn, or talk of what someone knows, a place may be mere background.
    others = later if concludes else [clause for clause in clauses if clause is not last]
    if any(TURNS.match(c.said) for c in later) or any(MINDS.search(c.said) for c in others):
        return set()
    # 5. It ends by saying where the thing is. Where it was may just as well be the answer.
    if _IS_THERE.search(last.text):
        rivals = [] if concludes or _MOVES.match(first.text) else [first]
        return _marks(*rivals, *(clause for clause in naming if _IS_THERE.search(clause.text)))
    # 6. It puts one option forward throughout, at the start or in conclusion.
    is_put_forward = _PUTS_FORWARD.search(first.text) or not first.text.isascii()
    if (first is clauses[0] or concludes) and is_put_forward:
        return _marks(*naming)
    return set()


def is_firm(clause: Clause) -> bool:
    text = clause.text
    return "@" in text and bool(BARE.match(text) or SEEKS.search(text) or ANSWERS.search(text))


def _states_belief(clause: Clause) -> bool:
    return bool(SEEKS.search(clause.text) or _THINKS.search(clause.text))


def _marks(*clauses: Clause) -> set[str]:
    return {mark for clause in clauses for mark in clause.marks}
