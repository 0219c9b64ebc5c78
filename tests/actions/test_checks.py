"""Values from Python get the checks of values from JSON."""

import pytest

from tomworld import Change, Enter, Move, Requirements, Story, TomworldError, ask, sample

PEELED = Story([Enter("Anne", "hall"), Change("Anne", "apple", "peeled", True)])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Story([], "tray"), "must be a list of names"),
        (lambda: Story([], [3]), "must be a list of names"),
        (lambda: Story([{"action": "leave"}]), "step 1: .* is not an action"),
        (lambda: Story([Enter("Anne", "hall"), Enter("anne", "hall")]), "look like one name"),
        (lambda: Enter("", "hall"), "person: a name must have"),
        (lambda: Enter("Anne", None), "room: must be a name"),
        (lambda: Enter(7, "hall"), "person: must be a name"),
        (lambda: Change("Anne", "apple", "peeled", "no"), "visible: must be true or false"),
        (lambda: Move("Anne", "key", "box", peeking="Bo, Cy"), "as a list"),
        (lambda: Move("Anne", "key", "box", peeking=[" "]), "peeking: a name must have"),
        (lambda: Move("Anne", "key", "box", noticed=["Bo", "Cy"]), "a list of paths"),
        (lambda: PEELED.answer([], "state", "aple", "peeled"), "did you mean 'apple'"),
        (lambda: PEELED.answer([], "state", "kettle", "peeled"), "kettle is not in the story"),
        (lambda: PEELED.answer([], "state", "apple", "pealed"), "did you mean 'peeled'"),
        (lambda: PEELED.answer([], "state", "apple"), "`state` goes with"),
        (lambda: PEELED.answer("Anne", "room", "appel"), "did you mean 'apple'"),
        (lambda: ask(PEELED, 99), "`max_order` must be"),
        (lambda: Requirements(actions=3), "`actions` must be names"),
        (lambda: Requirements(people=True), "`people` must be a number"),
    ],
)
def test_a_bad_value_is_refused_by_the_name_of_its_argument(make, cause):
    with pytest.raises(TomworldError, match=cause) as raised:
        make()
    assert "--" not in str(raised.value)


def test_names_get_one_spelling():
    assert Move(" Zoe\u0308 ", "the  key", "a box") == Move("Zoë", "key", "box")


def test_a_moment_may_be_asked_about_what_comes_later():
    assert [step.answer([], "room", "apple") for step in PEELED.steps] == [None, "hall"]


def test_defaults_grow_to_fit():
    (record,) = sample(Requirements(moves=20), 1)
    assert sum(action.is_move for action in record.story.actions) == 20
