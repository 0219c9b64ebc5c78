"""Actions from JSON, as people really type it."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from functools import cache

from pydantic import TypeAdapter, ValidationError

from tomworld.actions.action import ACTIONS, Action, field_names
from tomworld.errors import StoryError, explain


def parse_action(data: object) -> Action:
    if not isinstance(data, Mapping) or not isinstance(data.get("action"), str):
        raise StoryError('expected an object such as {"action": "leave", "person": "Anne"}')
    name = data["action"].strip().lower()
    if name not in ACTIONS:
        raise StoryError(f"unknown action {data['action']!r}{_hint(name, ACTIONS)}")
    known = field_names(ACTIONS[name])
    given = {k: v for k, v in data.items() if k != "action" and v is not None and v != []}
    for key, value in given.items():
        if key not in known:
            raise StoryError(f"{name} takes no {key!r}{_hint(key, known)}")
        if key in ("distracted", "peeking") and isinstance(value, str) and "," not in value:
            given[key] = [value]
        elif key in ("distracted", "peeking") and isinstance(value, str):
            raise StoryError(f'{key}: give several people as a list, such as ["Anne", "Beth"]')
        elif key == "noticed" and not (type(value) is list and type(value[0]) is list):
            raise StoryError('noticed: must be a list of paths, such as [["Beth", "Anne"]]')
    try:
        return _adapter(ACTIONS[name]).validate_python(given)
    except ValidationError as error:
        raise StoryError(f"{name}: {explain(error)}") from None


def _hint(word: str, known: Iterable[str]) -> str:
    close = get_close_matches(word.lower(), list(known), 1)
    return f": did you mean {close[0]!r}?" if close else f" (known: {', '.join(known)})"


_adapter: Callable[..., TypeAdapter[Action]] = cache(TypeAdapter)
