"""Planted flaws held out from the search's development.

A model wrote these without sight of the search. Each is a flaw as `readers.py` defines one.
"""

from dataclasses import replace

from benchmarks.readers import as_if, without
from tomworld import Carry, Change, Enter, Leave, Move, Tell


def overlooks_an_absence_of_one_step(story, question):
    """Someone who is out for a single move is taken to have been there all along."""
    actions = story.actions
    for index in range(len(actions) - 2):
        leave, move, enter = actions[index : index + 3]
        is_case = isinstance(leave, Leave) and isinstance(move, Move) and isinstance(enter, Enter)
        if is_case and leave.person == enter.person:
            return as_if(story, [*actions[:index], move, *actions[index + 3 :]], question)
    return None


def lets_a_liar_believe_a_public_lie(story, question):
    """Announcing the place where one put the object sounds like an honest, outdated belief."""
    if question.order != 1 or question.fact != "container":
        return None
    for step in reversed(story.steps):
        action = step.action
        if _is_about(action, question) and step.events[0].reaches(question.chain):
            is_own_claim = isinstance(action, Tell) and action.person == question.chain[0]
            is_case = is_own_claim and action.to is None and _echoes_an_own_move(step)
            return action.container if is_case else None
    return None


def keeps_a_distracted_person_distracted(story, question):
    """The text never says that attention returns, so whoever misses one action misses the next."""
    actions, missed_by = [], ()
    for step in story.steps:
        action = step.action
        if hasattr(action, "distracted"):
            onlookers = step.events[0].perceivers - {action.person, *action.peeking}
            still = [person for person in missed_by if person in onlookers]
            missed_by = action.distracted
            action = replace(action, distracted=(*missed_by, *still))
        actions.append(action)
    return as_if(story, actions, question)


def skips_a_repeated_move_in_a_nested_question(story, question):
    """The same person, object and container again read as a restatement."""

    def is_forgotten(step):
        return isinstance(step.action, Move) and _echoes_an_own_move(step)

    return without(story, is_forgotten, question) if question.order > 1 else None


def lets_a_carrier_think_the_destination_is_known(story, question):
    """The sentence names the new room, so those left behind seem to have learned it."""
    if question.order < 2 or question.fact != "room":
        return None
    for step in reversed(story.steps):
        action = step.action
        if _is_about(action, question):
            is_own_carry = isinstance(action, Carry) and action.person == question.chain[0]
            return action.room if is_own_carry else None
    return None


def lets_a_hidden_change_be_seen(story, question):
    """Whoever sees the object later is thought to tell what was done to it, trace or none."""
    actions = [replace(a, visible=True) if isinstance(a, Change) else a for a in story.actions]
    return as_if(story, actions, question)


def _is_about(action, question):
    return getattr(action, "object", None) == question.subject


def _echoes_an_own_move(step):
    named = step.action.person, step.action.object, step.action.container
    moves = (a for a in step.before.actions if isinstance(a, Move))
    return any((move.person, move.object, move.container) == named for move in moves)


FLAWS = {
    overlooks_an_absence_of_one_step: "move,info",
    lets_a_liar_believe_a_public_lie: "move,info,lie",
    keeps_a_distracted_person_distracted: "move,info,distract",
    skips_a_repeated_move_in_a_nested_question: "move,info",
    lets_a_carrier_think_the_destination_is_known: "move,carry,info",
    lets_a_hidden_change_be_seen: "all",
}
"""Each flaw, with the actions that it is searched under."""
