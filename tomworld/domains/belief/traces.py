"""Why a question has its answer, step by step, in the engine's own terms."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

from tomworld.actions import Story
from tomworld.domains.belief.questions.memory import memory_questions
from tomworld.english import having, inside, listed
from tomworld.errors import TomworldError
from tomworld.puzzles.question import YES_NO, Question
from tomworld.puzzles.trace import STYLES, Trace, TraceStep
from tomworld.world import Chain, View, collapse

_BELIEF_FACTS = ("container", "room", "whereabouts", "state", "topic")


@dataclass(frozen=True, slots=True, kw_only=True)
class BeliefStep(TraceStep):
    """Its `number` is its place in the story, from 1."""

    perceivers: tuple[str, ...]
    reached: bool
    """Whether the action itself reached the chain. Sight may teach a chain that it did not."""

    @property
    def belief(self) -> str | None:
        """The chain's answer once the step is over, or None if it has no definite one."""
        return self.value


def trace(story: Story, question: Question, style: str = "explicit") -> Trace:
    """An explicit trace restates the belief at every step of the story.

    An implicit one keeps the steps that bear on the question, and states the belief once.
    """
    if style not in STYLES:
        raise TomworldError(f"unknown trace style {style!r}: choose {' or '.join(STYLES)}")
    explicit = style == "explicit"
    if question.fact == "memory":
        remember = _remember_deed if question.options == YES_NO else _remember_place
        return remember(story, question, explicit)
    if question.fact not in _BELIEF_FACTS:
        raise TomworldError(f"the engine cannot trace the question {question.question!r}")
    belief = _Belief(collapse(question.chain), question.fact, question.subject, question.state)
    answer = story.answer(*belief)
    if answer in YES_NO and belief.fact in ("state", "topic") and len(question.options) == 2:
        answer = question.options[YES_NO.index(answer)]  # Imported sets have words of their own.
    return Trace(belief.follow(story, explicit), f"So at the end, {belief.words(story)}.", answer)


class _Belief(NamedTuple):
    """What one chain believes about one fact."""

    chain: Chain
    fact: str
    subject: str
    state: str | None

    def follow(self, story: Story, explicit: bool) -> tuple[TraceStep, ...]:
        steps = []
        for step in story.steps:
            is_relevant = self._is_about(step) or self._changes(step, self.chain)
            if not (explicit or is_relevant):
                continue
            parts = [_perception(step)] if explicit and self.chain else []
            parts += self._reasons(step) if is_relevant and self.chain else []
            if explicit:
                lead = "Now" if self._changes(step, self.chain) else "As before,"
                parts.append(f"{lead if step.length > 1 else 'So far,'} {self.words(step)}.")
            belief = step.view(self.chain).answer(*self[1:])
            steps.append(_step(step, _reaches(step, self.chain), belief, parts))
        return tuple(steps)

    def words(self, moment: Story) -> str:
        """ "Anne thinks that Beth thinks that the apple is in the box"."""
        held = self._held(moment.view(self.chain))
        thing = self.subject if self.fact in ("whereabouts", "topic") else f"the {self.subject}"
        if not self.chain:
            return self._reality(thing, held)
        who = "".join(f"{person} thinks that " for person in self.chain[:-1]) + self.chain[-1]
        if self.fact == "topic":
            return f"{who} {'knows' if held else 'does not know'} about {thing}"
        if self.state is not None:
            return f"{who} {'thinks' if held else 'does not think'} that {self._holds()}"
        if held:
            return f"{who} thinks that {thing} is {held}"
        return f"{who} does not know where {thing} is"

    def _reality(self, thing: str, held: str | None) -> str:
        if self.fact == "topic":
            return f"{thing} has {'' if held else 'not '}come up"
        if self.state is not None:
            return self._holds() if held else f"it is not true that {self._holds()}"
        if self.fact == "whereabouts":
            return f"{thing} is {held or 'in none of the rooms'}"
        return f"{thing} is {held or 'not in the story yet'}"

    def _holds(self) -> str:
        return f"the {self.subject} {having(self.state or '')}"

    def _held(self, view: View) -> str | None:
        """A place in words, "yes", or None if the view holds nothing on the matter."""
        answer = view.answer(*self[1:])
        if self.fact in ("state", "topic"):
            return answer if answer == "yes" else None
        if self.fact == "container" and (place := view.place(self.subject)):
            if place.container:
                return inside(place.container)
            return f"{'in the open' if place.exact else 'somewhere'} in the {place.room}"
        return answer and f"in the {answer}"

    def _changes(self, step: Story, chain: Chain) -> bool:
        return self._held(step.before.view(chain)) != self._held(step.view(chain))

    def _is_about(self, step: Story) -> bool:
        """Whether it changes the fact, or shows it or claims it to anyone."""
        if self._changes(step, ()):
            return True
        # Nearly every action shows who is there, which would make every step relevant.
        return self.fact != "whereabouts" and self._held(_taught(step, View({}, {}))) is not None

    def _reasons(self, step: Story) -> list[str]:
        """Why the step does or does not teach the chain."""
        before = step.before.view(self.chain)
        told = _taught(step, before.copy()) if _reaches(step, self.chain) else before
        if self._held(told) == self._held(step.view(self.chain)):
            return [_reach(step, self.chain)]
        room, people = step.scene.people[self.chain[0]], list(dict.fromkeys(self.chain))
        together = " together" if len(people) > 1 else ""
        sight = f"{listed(people)} could then see{together} who and what was in the {room}."
        was_taught = self._held(told) != self._held(before)
        return [_reach(step, self.chain), sight] if was_taught else [sight]


def _taught(step: Story, view: View) -> View:
    for percept in step.events[0].percepts:
        percept.teach(view)
    return view


def _reaches(step: Story, chain: Chain) -> bool:
    audience, perceivers, _, speaker = step.events[0]
    if not chain:
        return speaker is None
    return chain[0] in perceivers and audience.issuperset(chain[1:]) and chain != (speaker,)


def _reach(step: Story, chain: Chain) -> str:
    audience, perceivers, _, speaker = step.events[0]
    first, later = chain[0], list(dict.fromkeys(chain[1:]))
    if first not in perceivers and _arrivals(step, step.scene.people.get(first)):
        return f"{first} saw only the arrival{_without(step, first, later)}."
    if first not in perceivers:
        why = "was distracted, and so " if first in audience else ""
        return f"{first} {why}did not perceive this."
    if chain == (speaker,):
        return f"Saying so does not change what {first} believes."
    perceived = f"{first} perceived this{'' if first in audience else ' in secret'}"
    if absent := [person for person in later if person not in audience]:
        if absent == [first]:
            return f"{perceived}, and nobody else knew that."
        others = [person for person in absent if person != first]
        return f"{perceived}, but had no reason to think that {listed(others)} did."
    others = [person for person in later if person != first]
    return f"{perceived}, and took it that {listed(others)} did too." if others else f"{perceived}."


def _perception(step: Story) -> str:
    """Who perceived the action, and who only saw someone arrive."""
    perceivers = step.events[0].perceivers
    text = f"This was perceived by {listed(sorted(perceivers)) if perceivers else 'nobody'}."
    for room, people in step.scene.rooms.items():
        arrivals = _arrivals(step, room)
        if arrivals and (hosts := people - arrivals - perceivers):
            text += f" {listed(sorted(hosts))} saw {listed(sorted(arrivals))} arrive."
    return text


def _arrivals(step: Story, room: str | None) -> frozenset[str]:
    if room is None:
        return frozenset()
    return step.scene.rooms[room] - step.before.scene.rooms.get(room, frozenset())


def _without(step: Story, first: str, later: list[str]) -> str:
    rooms = step.scene.people
    absent = [person for person in later if rooms.get(person) != rooms[first]]
    return f", and without {listed(absent)}" if absent else ""


def _step(step: Story, reached: bool, belief: str | None, parts: list[str]) -> TraceStep:
    text = " ".join([step.action.told(step.before), *parts])
    perceivers = tuple(sorted(step.events[0].perceivers))
    return BeliefStep(
        number=step.length, text=text, value=belief, perceivers=perceivers, reached=reached
    )


def _remember_place(story: Story, question: Question, explicit: bool) -> Trace:
    """Follows the object as far as the step that the question points at."""
    scene, object = story.scene, question.subject
    is_room = question.answer not in scene.containers or "which room" in question.question
    belief = _Belief((), "room" if is_room else "container", object, None)
    step, is_before = _moment(story, question, belief)
    then, when = (step.before, "Just before") if is_before else (step, "After")
    conclusion = f"The question is about step {step.length}. {when} it, {belief.words(then)}."
    return Trace(belief.follow(step, explicit), conclusion, then.answer(*belief))


def _moment(story: Story, question: Question, belief: _Belief) -> tuple[Story, bool]:
    """The step that the question points at, and whether it asks about just before it."""
    steps, wording = story.steps, question.question
    if _is_asked(story, question):
        step = steps[bisect_left(steps, True, key=lambda step: _is_asked(step, question))]
        return step, question.subject in step.before.scene.objects
    # An imported question has words of its own, so its label has to point the way.
    places = [(step, step.before.answer(*belief), step.answer(*belief)) for step in steps]
    if " before " in wording:
        left = [(step, new or "") for step, old, new in places if old == question.answer != new]
        if left:
            return max(left, key=lambda found: found[1] in wording)[0], True
    elif first := next((step for step, _, new in places if new), None):
        return first, False
    raise TomworldError(f"no moment of the story answers the question {wording!r}")


def _is_asked(story: Story, question: Question) -> bool:
    asked = memory_questions(story, question.options, question.options)
    return any(other.question == question.question for other in asked)


def _remember_deed(story: Story, question: Question, explicit: bool) -> Trace:
    person, deed, answer, steps = question.subject, None, "no", []
    for step in story.steps:
        is_relevant = question.question == f"Did {person} {step.action.deed()} at any point?"
        note = "This is not what is asked about."
        if is_relevant:
            deed, is_theirs = step.action.deed(), getattr(step.action, "person", "") == person
            answer = "yes" if is_theirs else answer
            note = f"This was {'' if is_theirs else 'not '}done by {person}."
        if explicit or is_relevant:
            steps.append(_step(step, True, answer, [note]))
    if deed is None:
        raise TomworldError(f"the engine cannot trace the question {question.question!r}")
    did = "did" if answer == "yes" else "did not"
    return Trace(tuple(steps), f"So {person} {did} {deed}.", answer)
