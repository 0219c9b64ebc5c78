import re

import pytest

from tests.infill.scripted import Believer, Narrator, event_in, faithful, passage_of, told
from tomworld.actions import Chat, Enter, Move, Story, Tell
from tomworld.domains.belief.perception_roots import GIVEAWAYS, UNNOTICED
from tomworld.infill.verifier.word_rules import words

ROOM = [Enter(name, "hall") for name in ("Anne", "Beth", "Cy")]
LIE = Story(
    [
        *ROOM,
        Move("Anne", "key", "drawer"),
        Move("Anne", "key", "vase"),
        Tell("Anne", "key", container="drawer", distracted=("Cy",), peeking=("Dee",)),
        Chat("Anne", "the harvest", "Dee"),
    ]
)
TALK = "Anne: The key is in the drawer in the hall.\nBeth: Thanks.\nAnne: Any time."


def talking(lines):
    narrator = Narrator(lambda p: lines if "conversation" in p else faithful(p))
    judge = Believer(
        LIE, also=["Anne talked about the harvest.", "Anne said that the key was in the drawer."]
    )
    return told(LIE, narrator, judge, style="dialogue")


def test_a_conversation_is_framed_by_all_that_answers_rest_on():
    assert passage_of(talking(TALK), 6)["text"] == (
        f"Anne spoke with everyone in the hall.\n{TALK}\n"
        "What Anne said about the key was a lie. "
        "Cy was distracted and missed all this, but nobody noticed. "
        "Dee secretly overheard all this through an open window, and nobody noticed."
    )


def test_a_call_is_said_to_be_private_and_by_phone():
    lines = "Anne: Any news of the harvest?\nDee: None.\nAnne: A pity."
    text = passage_of(talking(lines), 7)["text"]
    assert text == f"Anne phoned Dee, and they spoke in private.\n{lines}"


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (f"{TALK}\nCy: I heard that.", "the speakers must be Anne and Beth"),
        (f"{TALK}\nDee: So did I.", "the speakers must be Anne and Beth"),
        (f"Beth: Is the key in the drawer?\n{TALK}", "Anne must be the first"),
        (f"{TALK}\nBeth: Not in the vase?", 'must not mention "vase"'),
        (f"{TALK}\nBeth: And what of the harvest?", 'must not mention "the harvest"'),
        (f"{TALK}\nBeth: I think you lied.", "a lie"),
        (f"{TALK}\nBeth goes out.", "each line must be"),
    ],
)
def test_a_conversation_that_changes_who_knows_what_is_refused(lines, reason):
    passage = passage_of(talking(lines), 6)
    assert not passage["narrated"] and "Thanks" not in passage["text"]
    assert reason in passage["rejected"][0]["reason"]


MISSED = Story([*ROOM[:2], Move("Anne", "key", "drawer", distracted=("Beth",))])
ROOT = "Beth did not see what Anne did."
REASONS = {
    ROOT: ("Beth was asleep.", "Beth faced the wall."),
    "Beth was asleep.": ("Beth was snoring.", "Beth had closed eyes."),
    "Beth faced the wall.": ("Beth had her nose to the plaster.", "Beth sat in a corner."),
}
LEAVES = [*REASONS["Beth was asleep."], *REASONS["Beth faced the wall."]]


def softly(reasons=REASONS, write=faithful, doubts=lambda passage: False, **options):
    def script(prompt):
        if asked := re.search(r"without being told:\n(.*)", prompt):
            first, second = reasons.get(asked[1], ("", ""))
            return f"Fact: {first}\nFact: {second}\nRule: One thing follows from another."
        return write(prompt) if event_in(prompt) else faithful(prompt)

    narrator = Narrator(script)
    judge = Believer(MISSED, also=[*REASONS, *LEAVES], doubts=doubts)
    judge.reasons = True
    return told(MISSED, narrator, judge, style="soft", **options), narrator


def test_a_soft_story_tells_the_leaves_and_never_the_fact():
    record, _ = softly()
    passage = passage_of(record, 3)
    [perception] = passage["perceptions"]
    assert (perception["saw"], perception["tree"]["statement"]) == (False, ROOT)
    assert [f["statement"] for c in perception["tree"]["facts"] for f in c["facts"]] == LEAVES
    assert passage["narrated"]
    assert all(leaf in passage["text"] for leaf in LEAVES)
    assert not words(GIVEAWAYS).search(record.extra["prose"].replace(UNNOTICED, ""))
    assert UNNOTICED in record.extra["prose"]
    assert "Chapter 1\n" in record.extra["prose"]
    assert record.extra["narration"]["perception_implied"]


def test_a_tree_stops_at_the_set_depth():
    text = passage_of(softly(depth=1)[0], 3)["text"]
    assert "Beth was asleep." in text
    assert "snoring" not in text


def test_a_branch_that_gives_it_away_is_retried_three_times_and_pruned():
    record, narrator = softly(REASONS | {"Beth was asleep.": ("Beth saw nothing.", "Beth lay.")})
    pruned, grown = passage_of(record, 3)["perceptions"][0]["tree"]["facts"]
    assert (pruned["pruned"], pruned["facts"], len(grown["facts"])) == (True, [], 2)
    assert sum("told:\nBeth was asleep." in r.prompt for r in narrator.requests) == 4


def test_a_fact_whose_tree_the_judge_refuses_is_stated():
    record, _ = softly(doubts=lambda passage: "follows" in passage)
    assert "Beth was distracted and missed this" in passage_of(record, 3)["text"]
    assert not record.extra["narration"]["perception_implied"]
    assert softly(doubts=lambda passage: "follows" in passage, strict=True)[0] is None


def test_a_chapter_that_states_the_fact_falls_back_to_the_leaves():
    record, _ = softly(write=lambda prompt: f"{faithful(prompt)} Beth missed it.")
    passage = passage_of(record, 3)
    assert "only be implied" in passage["rejected"][0]["reason"]
    assert "missed" not in passage["text"]
    assert all(leaf in passage["text"] for leaf in LEAVES)


@pytest.mark.parametrize("reasons", [True, False])
def test_leaves_that_do_not_carry_the_fact_without_their_rules_are_not_used(reasons):
    def script(prompt):
        tree = "Fact: Beth was asleep.\nFact: Beth faced the wall.\nRule: Sleepers are dull."
        return tree if "without being told" in prompt else faithful(prompt)

    judge = Believer(MISSED, also=[ROOT], doubts=lambda passage: passage.endswith("wall."))
    judge.reasons = reasons
    record = told(MISSED, Narrator(script), judge, style="soft", depth=1)
    assert "Beth was distracted and missed this" in passage_of(record, 3)["text"]
