"""The dialogue style: each talk becomes a conversation, one speaker to a line."""

import re
from dataclasses import replace
from functools import partial

from tomworld.actions import Chat, Tell
from tomworld.actions.action import Moment
from tomworld.english import having, inside, listed
from tomworld.infill import examples
from tomworld.infill.beats import Beat
from tomworld.infill.checks import Check, check, claim_of
from tomworld.infill.names import Names
from tomworld.infill.prompts import Manuscript, naming_rules, reason_of, retry_note
from tomworld.infill.prose import plain_words
from tomworld.infill.tidying import lines
from tomworld.infill.verifying import Verdict, verify
from tomworld.infill.writer import Passage, Rejection, Task, Writer
from tomworld.models import Request

MIN_TURNS, MAX_TURNS = 3, 16
SMALL_TURNS = 4

_TURN = re.compile(r"(?P<speaker>[^:]+): +(?P<words>.+)")


def conversation(writer: Writer, script: Manuscript, step: Moment, names: Names) -> Passage | None:
    """None unless the step is a talk that somebody attends to.

    Who is talking to whom, and who misses or overhears it, is said in plain words around it.
    """
    talk = step.action
    if not isinstance(talk, Chat | Tell) or type(talk) not in (Chat, Tell):
        return None
    heard = step.events[0].audience & step.events[0].perceivers
    speakers = [talk.person, *(p for p in names.people if p in heard and p != talk.person)]
    if len(speakers) < 2:
        return None
    beat = _beat(talk, step, names, speakers)
    task = Task(
        partial(_request, script, beat, speakers, writer.is_small),
        partial(_verify, writer, beat, speakers, set(step.scene.rooms)),
        beat.kept,
        partial(lines, most=SMALL_TURNS if writer.is_small else None),
    )
    draft = writer.write([task], "talk", step.length)
    if draft.text is None:
        return Passage((step.length,), plain_words([step]), draft)
    lead = _lead(talk, step.before)
    text = "\n".join(filter(None, (lead, draft.text, beat.kept)))
    return Passage((step.length,), text, replace(draft, kept=f"{lead} {beat.kept}".strip()), "\n\n")


def _beat(talk: Chat | Tell, step: Moment, names: Names, speakers: list[str]) -> Beat:
    person, before = talk.person, step.before
    kept = talk.told(before).removeprefix(talk.sentence(before)).strip()
    kept = re.sub(r"(missed|overheard) this\b", r"\1 all this", kept)
    if isinstance(talk, Chat):
        plain = f"{person} brings up {talk.topic}."
        checks = [check("event", f"{person} talked about {talk.topic}.")]
    else:
        plain = f"{person} says that {_claim_now(talk, before)}."
        checks = _claim_checks(talk, speakers[1])
        if talk.is_lie(before):
            kept = f"What {person} said about the {talk.object} was a lie. {kept}".strip()
    return Beat(
        plain=plain,
        kept=kept,
        names=names,
        needed=tuple(names.found_in(plain)),
        allowed=tuple(speakers),
        checks=tuple(checks),
        max_sentences=4 * MAX_TURNS,
        spoken=True,
    )


def _claim_checks(tell: Tell, hearer: str) -> list[Check]:
    claim = claim_of(tell)
    return [
        check("event", f"{tell.person} said that {claim}.", f"{hearer} said that {claim}."),
        check("addition", None, f"{hearer} denied that {claim}.", f"{tell.person} admitted lying."),
    ]


def _claim_now(tell: Tell, before: Moment) -> str:
    if tell.state is not None:
        return f"the {tell.object} {having(tell.state)}"
    if tell.container is None:
        return f"the {tell.object} is in the {tell.room}"
    home = before.scene.containers[tell.container]
    return f"the {tell.object} is {inside(tell.container)} in the {home}"


def _lead(talk: Chat | Tell, before: Moment) -> str:
    room = before.scene.people.get(talk.person)
    if talk.to is None:
        return f"{talk.person} spoke with everyone in the {room}."
    if room is None or room != before.scene.people.get(talk.to):
        return f"{talk.person} phoned {talk.to}, and they spoke in private."
    return f"{talk.person} spoke with {talk.to} in private."


def _request(
    script: Manuscript, beat: Beat, speakers: list[str], small: bool, last: Rejection | None
) -> Request:
    if small:
        prompt = examples.talk(listed(speakers[:2]), beat.plain, reason_of(last))
        return Request(prompt, examples=examples.TALKS, length=60 + len(beat.plain) // 3)
    first = speakers[0]
    return Request(
        f"{script.brief(beat.names.people)}\n\n"
        f"Next comes a conversation between {listed(speakers)}, in which {beat.plain}\n\n"
        'Write it as 8 to 12 turns of natural talk, each on a line of its own as "Name: words". '
        "They may chat about their work, their aims and their day. Readers will be asked who "
        "knows what, so:\n"
        f"- {first} is the first to raise the matter, and does so within one turn.\n"
        "- The others take it as true, and add no facts about it.\n"
        "- Nobody says where anything else is, what anyone did, saw or knows, or who is nearby.\n"
        "- Nobody else speaks, and nobody comes, goes or handles anything.\n"
        f"{naming_rules(beat)}\n"
        "Reply with the lines alone, with no stage directions, notes or formatting."
        + retry_note(last)
    )


def _verify(writer: Writer, beat: Beat, speakers: list[str], rooms: set[str], text: str) -> Verdict:
    found = [_TURN.fullmatch(line) for line in text.splitlines()]
    turns = [(turn["speaker"], turn["words"]) for turn in found if turn]
    if len(turns) < len(found):
        return Verdict('each line must be "Name: words"')
    if fault := _turn_fault(turns, beat, speakers, rooms):
        return Verdict(fault)
    reported = " ".join(f'{speaker} said, "{words}"' for speaker, words in turns)
    return verify(text, beat, writer.judge, reported)


def _turn_fault(
    turns: list[tuple[str, str]], beat: Beat, speakers: list[str], rooms: set[str]
) -> str | None:
    spoke = {speaker for speaker, _ in turns}
    if len(spoke) < 2 or not spoke <= set(speakers):
        return f"the speakers must be {listed(speakers)}"
    if not MIN_TURNS <= len(turns) <= MAX_TURNS:
        return f"it must have {MIN_TURNS} to {MAX_TURNS} turns"
    matter = set(beat.needed) - set(beat.names.people)
    for speaker, words in turns:
        named = matter.intersection(beat.names.found_in(words))
        if named - rooms:  # Talk of the room alone does not raise the matter.
            if speaker == speakers[0] and named == matter:
                return None
            break
    return f"{speakers[0]} must be the first to name {listed(sorted(matter))}, in one turn"
