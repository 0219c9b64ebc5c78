"""Hi-ToM (He et al., 2023): chapters in which a group enters a room and leaves one by one."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from tomworld.errors import TomworldError
from tomworld.importers.numbered_stories import LINE, PATTERNS, replay_in_rooms
from tomworld.importers.published import Published, Query, Row, place_options
from tomworld.importers.replay import (
    OBJECT,
    PERSON,
    THING,
    WHO,
    Grammar,
    NotReplayed,
    Replay,
)
from tomworld.importers.tables import composed, read_items

SENTENCES = Grammar(
    claim=f"{WHO} (?:publicly claimed|privately told {PERSON}) that {THING} is in the {THING}",
    **PATTERNS,
    aside=f"{WHO} (?:made no movements|likes|dislikes|saw an?|lost (?:his|her|their)) {THING}",
)
_QUESTIONS = Grammar(
    real=f"Where is {OBJECT} really",
    belief=f"Where does {WHO} (?:really )?think (?P<others>(?:{PERSON} thinks )*){OBJECT} is",
)
_LETTERS = re.compile(r"(?:^|,) ?[A-Z]\. ")

_Text = Annotated[str, Field(min_length=1), AfterValidator(composed)]


class _Item(BaseModel):
    model_config = ConfigDict(extra="allow", str_strip_whitespace=True)

    story: _Text
    question: _Text
    answer: _Text
    choices: _Text
    prompting_type: str | None = None


def read(path: Path) -> list[Published]:
    stories: dict[tuple[str, str | None], Published] = {}
    for number, (where, item) in enumerate(read_items(path, _Item), 1):
        # Lines with no number instruct the model or divide the text, and are no part of the story.
        lines = [line.strip() for line in item.story.splitlines()]
        if not (text := "\n".join(filter(LINE.fullmatch, lines))):
            raise TomworldError(f"{where}: the story has no numbered sentences")
        choices = _LETTERS.split(" ".join(item.choices.split()))
        options = tuple(dict.fromkeys(filter(None, map(str.strip, [*choices, item.answer]))))
        if len(options) < 2:
            options = place_options("container", item.answer, ())
        fields = dict(item.model_extra or {})
        row = Row(number, item.question, item.answer, options, query(item.question), fields)
        part = item.prompting_type
        stories.setdefault((text, part), Published(text, replay, part)).rows.append(row)
    return list(stories.values())


def query(wording: str) -> Query | None:
    _, _, kind, names = _QUESTIONS.read(wording)
    if kind is None:
        return None
    chain = [names.get("person"), *names.get("others", "").split(" thinks ")]
    return Query(tuple(filter(None, chain)), "container", names["object"])


def replay(published: Published) -> Replay:
    """Containers stand in the room that the chapter's group has entered."""
    lines = [line.split(maxsplit=1)[-1] for line in published.text.split("\n")]
    room, sentences = None, []
    for sentence in SENTENCES.read_all(lines):
        if sentence.kind == "claim":
            number = sentence.number
            raise NotReplayed(f"claims follow the set's own rule of trust: sentence {number}")
        if sentence.kind == "enter":
            room = sentence.names["room"]
        sentences.append(sentence.in_room(room))
    return replay_in_rooms(published, sentences)
