import pytest

from tomworld.actions import Carry, Change, Chat, Enter, Leave, Look, Move, Place, Story, Tell
from tomworld.domains.belief.questions import ask, question_about
from tomworld.puzzles.question import prompt_for

SCENE = Story(
    [
        Enter("Anne", "kitchen"),
        Enter("Beth", "kitchen"),
        Move("Anne", "apple", "basket"),
        Move("Anne", "apple", "box"),
        Enter("Carl", "kitchen"),
        Enter("Dev", "hall"),
    ],
    open_containers=["table"],
)


@pytest.mark.parametrize(
    ("action", "facts"),
    [
        (Enter("Anne", "hall"), ["left the kitchen and entered the hall"]),
        (Leave("Anne"), ["Anne left the kitchen."]),
        (Place("key", "kitchen", "jar"), ["was placed in the jar", "in front of everyone"]),
        (Move("Carl", "apple", "jar"), ["Carl found the apple in the box"]),
        (Move("Anne", "key", "table"), ["on the table"]),
        (Move("Anne", "apple", "jar", peeking="Dev"), ["Dev secretly watched", "nobody noticed"]),
        (Look("Anne", "box", distracted=["Beth", "Carl"]), ["Beth and Carl were distracted"]),
        (Look("Anne", "basket"), ["for everyone in the room to see", "It was empty."]),
        (Carry("Anne", "apple", "hall"), ["from the box", "put it down there in the open"]),
        (Change("Anne", "apple", "salted", False), ["salted it and put it back", "did not show"]),
        (Change("Anne", "apple", "wet", True), ["so that it was wet", "plain to see"]),
        (Chat("Anne", "the rent", "Beth"), ["with Beth in private"]),
        (Chat("Anne", "the rent", "Dev"), ["phoned Dev", "in private"]),
        (Tell("Anne", "apple", "Dev", container="box"), ["by phone", "in the box in the kitchen."]),
        (Tell("Anne", "apple", container="basket"), ["everyone in the kitchen", "was a lie"]),
    ],
    ids=str,
)
def test_a_sentence_states_what_answers_rest_on(action, facts):
    sentence = SCENE.then(action).sentences[-1]
    assert all(fact in sentence for fact in facts), sentence


def test_the_text_says_which_containers_are_open():
    assert SCENE.text.startswith("Every container was kept closed.")
    text = SCENE.then(Move("Anne", "apple", "table")).text
    assert text.startswith("The table was open to view") and "Every other container" in text


def test_every_belief_question_has_two_wordings_that_no_other_question_has():
    story = SCENE.then(Change("Anne", "apple", "salted", False)).then(Chat("Anne", "the rent"))
    questions = ask(story, 3)
    assert {q.fact for q in questions} == {
        *("container", "room", "whereabouts", "state", "topic", "memory")
    }
    assert all(len(q.wordings) == 2 for q in questions if q.chain)
    wordings = [wording for q in questions for wording in q.wordings]
    assert len(set(wordings)) == len(wordings)
    assert question_about(story, ["Anne", "Beth", "Anne"], "container", "apple").wordings == (
        "In which container does Anne think Beth thinks Anne will look for the apple?",
        "In which container does Anne think Beth thinks Anne thinks the apple is?",
    )


def test_memory_questions_point_at_one_moment():
    story = SCENE.then(Move("Beth", "apple", "jar")).then(Move("Anne", "apple", "box"))
    assert {q.question: q.answer for q in ask(story) if q.fact == "memory"} == {
        "In which container was the apple first put?": "basket",
        "In which room was the apple first put?": "kitchen",
        # Anne put it in the box twice, so nothing is asked about either time.
        "In which container was the apple just before Beth put it in the jar?": "box",
        "Did Beth put the apple in the jar at any point?": "yes",
        "Did Anne put the apple in the jar at any point?": "no",
    }


def test_options_that_hold_commas_stay_apart_in_a_prompt():
    prompt = prompt_for("", "A story.", "Which?", ["small, red box", "jar"])
    assert prompt.endswith("one of: small, red box; jar.")
