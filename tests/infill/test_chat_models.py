"""Replies as a capable chat model words them. They are model-written, and stand for no figure."""

import pytest

from tests.infill.scripted import STORY, Believer, Narrator, event_in, faithful, passage_of, told
from tests.infill.test_styles import MISSED, ROOM, ROOT, TALK, talking
from tests.infill.test_verifier import HIDDEN, PUT, brief
from tomworld.actions import Carry, Enter, Move, Story
from tomworld.errors import TomworldError
from tomworld.infill import Choice, load_judge
from tomworld.infill.cleanup import tidied
from tomworld.infill.pipeline import narrate
from tomworld.infill.verifier.review import verify
from tomworld.infill.verifier.word_checks import screen
from tomworld.models import Reply
from tomworld.puzzles.record import Record


class Reasoner(Believer):
    """Takes any passage for a true account of step 3, and upholds objections if `stern`."""

    reasons = True

    def __init__(self, stern=False):
        super().__init__()
        self.stern = stern

    def choose(self, passage, choices):
        if "objection" in choices[0].question:
            return [choices[0].accounts[0] if self.stern else None]
        return super().choose(STORY.sentences[2], choices)


@pytest.mark.parametrize(
    "reply",
    [
        f"Here’s the next part of the story:\n\n{PUT}.",
        f"<think>Keep it short.</think>\n\n“{PUT}.”",
        f"```text\n{PUT}.\n```",
        f"> {PUT}.",
        "**Anne** slid the *apple* into the wooden\u202fbox.",
    ],
)
def test_what_a_chat_model_puts_around_a_passage_is_taken_off(reply):
    narrator = Narrator(lambda p: reply if "Anne put" in (event_in(p) or "") else faithful(p))
    passage = passage_of(told(narrator=narrator, judge=Reasoner()), 3)
    assert (passage["text"], passage["rejected"]) == (f"{PUT}.", [])


@pytest.mark.parametrize(
    ("written", "name"),
    [("cook’s tea\u2011tin", "cook's tea-tin"), ("O’Neil", "O’Neil"), ("_a_ *b*", "_a_ *b*")],
)
def test_a_name_keeps_the_storys_spelling(written, name):
    assert tidied(written, f"Use {name}.") == name


@pytest.mark.parametrize(
    "passage",
    [
        f"{PUT}, with a whisper of paper.",
        f"{PUT}, her thoughts on the Saturday orders.",
        f"{PUT}. Her gaze drifted to the window.",
        f'{PUT}. "Let me know if it rains," she said.',
    ],
)
def test_a_judge_that_reasons_settles_what_a_word_list_only_guesses(passage):
    doubt = screen(passage, brief(3))
    assert doubt and verify(passage, brief(3), Believer()).fault == doubt
    assert verify(passage, brief(3), Reasoner()).fault is None
    assert verify(passage, brief(3), Reasoner(stern=True)).fault.startswith("it ")


@pytest.mark.parametrize(
    ("step", "passage", "fault"),
    [
        (3, f"Alone with Beth, {PUT}.", '"Beth"'),
        (3, f"{PUT}. Let me know if you want more.", "note"),
        (7, "Anne whispered to Beth of the harvest.", "by phone"),
    ],
)
def test_no_judge_can_clear_a_sure_fault(step, passage, fault):
    assert fault in verify(passage, brief(step), Reasoner()).fault


@pytest.mark.parametrize(
    ("action", "passage"),
    [
        (
            Carry("Anne", "key", "yard"),
            '"This goes to the yard," said Anne, and took the key from the box to lie open.',
        ),
        (Enter("Anne", "yard"), "'I'm off to the yard,' said Anne, left the hall and went there."),
        (
            Move("Anne", "key", "jar", distracted=("Beth",)),
            "“Into the jar,” said Anne, taking the key from the box. Beth missed it, unnoticed.",
        ),
    ],
)
def test_speech_must_not_tell_others_what_the_rules_keep_from_them(action, passage):
    story = Story([*HIDDEN, Enter("Beth", "hall"), action])
    assert "aloud" in verify(passage, brief(6, story), Reasoner()).fault


def test_a_goal_is_not_read_as_an_event():
    goal = "Anne wants to leave early, before the Sunday guests arrive."
    narrator = Narrator(lambda p: goal if "Plan the plot" in p else faithful(p))
    assert told(narrator=narrator).extra["narration"]["goals"]["Anne"] == goal


def test_a_conversation_may_come_in_markdown_and_speak_of_the_room_first():
    lines = f"Beth: It is cold in the hall.\n{TALK}"
    marked = "\n\n".join(f"**{line.replace(':', ':**')}" for line in lines.splitlines())
    assert f"\n{lines}\n" in passage_of(talking(f"Sure! Here it is:\n\n{marked}"), 6)["text"]


def with_trees(story, judge, tree):
    judge.reasons = True
    narrator = Narrator(lambda p: tree(p) if "without being told" in p else faithful(p))
    return passage_of(told(story, narrator, judge, style="soft", depth=1), story.length)


def test_a_tree_may_be_a_numbered_list_that_names_the_room_twice():
    facts = "Beth faced the wall of the hall.", "Her gaze was on the hall clock."
    reply = "- **Fact 1:** {}\n- **Fact 2:** {}\n- **Rule:** Eyes face forwards.".format(*facts)
    passage = with_trees(MISSED, Believer(MISSED, also=[ROOT, *facts]), lambda _: reply)
    assert all(fact in passage["text"] for fact in facts)


def test_circumstances_that_undo_each_other_are_not_used():
    def tree(prompt):
        facts = (
            ("Beth stood by.", "It was dark.") if ROOT in prompt else ("Cy sat.", "A lamp shone.")
        )
        return "Fact: {}\nFact: {}\nRule: Eyes need light.".format(*facts)

    story = Story([*ROOM, MISSED.actions[-1]])
    roots = [ROOT, "Cy saw what Anne did."]
    judge = Believer(story, also=roots, doubts=lambda text: "dark" in text and "lamp" in text)
    passage = with_trees(story, judge, tree)
    assert "Beth was distracted and missed this" in passage["text"]
    assert "dark" not in passage["text"]


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("A) It rained.", "It rained."),
        ("<think>A?</think>**B**", "It snowed."),
        ("C. None of these.", None),
        ("**C** — none of these", None),
        ("None of these.", None),
    ],
)
def test_a_verdict_may_repeat_its_words(reply, chosen):
    judge = load_judge(Narrator(lambda prompt: reply))
    assert judge.choose("Wet.", [Choice("Which?", ("It rained.", "It snowed."))]) == [chosen]


@pytest.mark.parametrize("role", ["narrator", "judge"])
def test_a_model_that_only_thinks_stops_the_run(role):
    thinker = Narrator(lambda prompt: Reply("<think>Well", truncated=True))
    models = {"narrator": Narrator(), "judge": Believer(), role: thinker}
    with pytest.raises(TomworldError, match=f"`{role}`: .* raise `max_tokens`"):
        next(narrate([Record.of(STORY)] * 50, **models))
    assert len(thinker.requests) < 150
