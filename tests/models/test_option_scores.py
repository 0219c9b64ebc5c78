from collections import defaultdict

import pytest

from tomworld.models.embedded.option_scores import option_probabilities

SPACE, WOODEN, BOX, CRATE, BAG, LID, CAPITAL_BOX = range(7)


def score(spelled, table):
    """The options' probabilities under a table of next tokens, and the passes that it took."""
    passes = []

    def predict(start):
        passes.append(start)
        return [defaultdict(float, table[start[:length]]) for length in range(len(start) + 1)]

    probabilities = option_probabilities(spelled, lambda token: token == SPACE, predict)
    return pytest.approx(list(probabilities.values())), len(passes)


def test_first_tokens_that_differ_take_one_pass_and_spellings_add_up():
    spelled = {"box": [(BOX, LID), (CAPITAL_BOX, LID)], "bag": [(BAG,)]}
    assert score(spelled, {(): {BOX: 0.1, CAPITAL_BOX: 0.2, BAG: 0.2}}) == ([0.6, 0.4], 1)


def test_a_shared_first_token_is_followed_in_the_same_pass():
    spelled = {"bag": [(BAG,)], "wooden box": [(WOODEN, BOX)], "wooden crate": [(WOODEN, CRATE)]}
    table = {(): {WOODEN: 0.6, BAG: 0.4}, (WOODEN,): {BOX: 0.5, CRATE: 0.5}}
    assert score(spelled, table) == ([0.4, 0.3, 0.3], 1)


def test_an_option_that_starts_another_gets_what_is_left():
    spelled = {"box": [(BOX,)], "box lid": [(BOX, LID)]}
    assert score(spelled, {(): {BOX: 0.9}, (BOX,): {LID: 0.7}}) == ([0.3, 0.7], 1)


def test_a_lone_space_does_not_stand_for_an_option():
    spelled = {"box": [(BOX,)], "crate": [(SPACE, CRATE)]}
    assert score(spelled, {(): {BOX: 0.3, SPACE: 0.5}, (SPACE,): {CRATE: 0.2}}) == ([0.75, 0.25], 1)


def test_options_that_differ_in_case_keep_their_own_spellings():
    spelled = {"box": [(BOX,), (CAPITAL_BOX,)], "Box": [(CAPITAL_BOX,), (BOX,)]}
    assert score(spelled, {(): {BOX: 0.2, CAPITAL_BOX: 0.8}}) == ([0.2, 0.8], 1)


@pytest.mark.parametrize(
    ("bag", "expected"),
    [(0.5, ([0.25, 0.25, 0.4, 0.1], 2)), (0.002, ([0.499, 0.499, 0.001, 0.001], 1))],
)
def test_a_second_branch_takes_a_pass_only_if_it_matters(bag, expected):
    spelled = {str(s): [s] for s in [(WOODEN, BOX), (WOODEN, CRATE), (BAG, BOX), (BAG, LID)]}
    table = {
        (): {WOODEN: 1 - bag, BAG: bag},
        (WOODEN,): {BOX: 0.5, CRATE: 0.5},
        (BAG,): {BOX: 0.8, LID: 0.2},
    }
    assert score(spelled, table) == expected


def test_the_first_pass_follows_the_deepest_branch_as_written():
    spelled = {
        "wooden box": [(WOODEN, BOX), (CAPITAL_BOX, LID, LID, BOX)],
        "wooden crate": [(WOODEN, SPACE, CRATE), (CAPITAL_BOX, LID, LID, CRATE)],
    }
    table = {(): {WOODEN: 1}, (WOODEN,): {BOX: 0.5, SPACE: 0.5}, (WOODEN, SPACE): {CRATE: 1}}
    assert score(spelled, table) == ([0.5, 0.5], 1)
