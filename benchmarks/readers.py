"""Readers that are exact but for one planted flaw, and for random slips.

They measure a search, and never stand for a real model. A flaw is a function from a story and a
question to the answer that the reader gives, or to None where it answers rightly.
"""

from contextlib import contextmanager, suppress
from dataclasses import replace
from unittest.mock import patch

from tomworld import Enter, Leave, Look, Move, Reply, Story, Tell, TomworldError
from tomworld.actions.talking import is_by_phone
from tomworld.search import asker, candidate
from tomworld.seeds import random_for


class PlantedReader:
    """It is handed the story behind each prompt, so it need not parse English."""

    name, concurrency = "planted", 1

    def __init__(self, flaw=lambda story, question: None, slips=0.02, seed=0):
        self.flaw, self.slips, self.seed = flaw, slips, seed
        self.calls = 0
        self._behind = {}

    @contextmanager
    def listening(self):
        request_for = candidate.request_for

        def noting(puzzle, probe, rules):
            request = request_for(puzzle, probe, rules)
            self._behind[request.prompt] = puzzle, probe.question
            return request

        with (
            patch.object(candidate, "request_for", noting),
            patch.object(asker, "request_for", noting),
        ):
            yield self

    def complete(self, requests):
        self.calls += len(requests)
        return [Reply(self._answer(request.prompt)) for request in requests]

    def is_flawed_on(self, story, question):
        return self._flawed(story, question) != question.answer

    def _answer(self, prompt):
        puzzle, question = self._behind[prompt]
        random = random_for(self.seed, "slip", prompt)
        if random.random() < self.slips:
            return random.choice([o for o in question.options if o != question.answer])
        return self._flawed(getattr(puzzle, "story", puzzle), question)

    def _flawed(self, story, question):
        answer = None if question.is_control else self.flaw(story, question)
        return answer if answer in question.options else question.answer


def as_if(story, actions, question):
    """The answer if the story had these actions, or None if it then has none."""
    with suppress(TomworldError):
        other = Story(actions, story.open_containers)
        return other.answer(question.chain, question.fact, question.subject, question.state)
    return None


def without(story, is_forgotten, question):
    return as_if(story, [s.action for s in story.steps if not is_forgotten(s)], question)


def ignores_distraction_from_talk(story, question):
    actions = [replace(a, distracted=()) if isinstance(a, Tell) else a for a in story.actions]
    return as_if(story, actions, question)


def forgets_a_call_on_coming_back(story, question):
    def is_forgotten(step):
        call, later = step.action, story.actions[step.length :]
        is_call = isinstance(call, Tell) and is_by_phone(call, step.before)
        return is_call and any(isinstance(a, Enter) and a.person == call.to for a in later)

    return without(story, is_forgotten, question)


def ignores_the_second_of_two_messages(story, question):
    def is_forgotten(step):
        tell, earlier = step.action, step.before.actions
        return isinstance(tell, Tell) and any(
            isinstance(a, Tell) and a.to == tell.to and a.container != tell.container
            for a in earlier
        )

    return without(story, is_forgotten, question)


def takes_an_eavesdropper_as_known(story, question):
    """In a nested question, whoever overhears a claim is thought to have heard it."""
    for step in reversed(story.steps) if question.order > 1 else ():
        tell, event = step.action, step.events[0]
        if event.reaches(question.chain) and getattr(tell, "object", None) == question.subject:
            return None
        if isinstance(tell, Tell) and event.perceivers.issuperset(question.chain):
            return tell.container
    return None


def lets_a_leaver_see_the_next_move_if_the_mover_is_asked_about(story, question):
    actions = story.actions
    for index, (leave, move) in enumerate(zip(actions, actions[1:], strict=False)):  # noqa: RUF007
        is_case = isinstance(leave, Leave) and isinstance(move, Move) and index > 7
        if is_case and question.chain == (move.person, leave.person):
            return as_if(story, [*actions[:index], move, leave, *actions[index + 2 :]], question)
    return None


def keeps_a_look_to_the_looker(story, question):
    def is_forgotten(step):
        return isinstance(step.action, Look) and step.action.person != question.chain[-1]

    return without(story, is_forgotten, question)


FLAWS = {
    ignores_distraction_from_talk: "move,info,distract",
    forgets_a_call_on_coming_back: "move,info",
    ignores_the_second_of_two_messages: "all",
    takes_an_eavesdropper_as_known: "move,info,peek",
    lets_a_leaver_see_the_next_move_if_the_mover_is_asked_about: "move,info",
    keeps_a_look_to_the_looker: "move,look",
}
"""Those that the search was developed on, each with the actions that it is searched under."""
