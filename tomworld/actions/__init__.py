"""The domain language: each action's fields, preconditions, effect and plain sentence."""

from tomworld.actions.action import ACTIONS, Action, register
from tomworld.actions.cast import Cast
from tomworld.actions.handling import Carry, Change, Look, Move, Place
from tomworld.actions.kinds import MODIFIERS, action_of, parse_kinds, rules_for
from tomworld.actions.noticeable import Noticeable
from tomworld.actions.story import Story
from tomworld.actions.talking import Chat, Tell
from tomworld.actions.walking import Enter, Leave

__all__ = [
    "ACTIONS",
    "MODIFIERS",
    "Action",
    "Carry",
    "Cast",
    "Change",
    "Chat",
    "Enter",
    "Leave",
    "Look",
    "Move",
    "Noticeable",
    "Place",
    "Story",
    "Tell",
    "action_of",
    "parse_kinds",
    "register",
    "rules_for",
]
