import pytest

from tomworld import TomworldError, sample
from tomworld.puzzles.difficulty import options_at


def test_a_level_sets_options_and_is_recorded(shells, tomworld):
    record = tomworld("sample", "--domain", "shells", "--difficulty", 3, "--stories", 1).json()
    assert len(record["puzzle"]["swaps"]) == 6
    assert record["source"]["difficulty"] == 3


def test_chosen_options_win_over_the_level(shells):
    assert options_at(4, {"swaps": 3}, "shells").swaps == 3
    assert options_at(4, shells.options_type(swaps=2)).swaps == 2
    assert options_at(4, shells.options_type()).swaps == 12


def test_axes_can_be_set_apart_and_a_short_one_stays_at_its_top(shells):
    shells.ladder = {"long": [{}, {}, {}], "short": [{"swaps": 1}, {"swaps": 2}]}
    assert options_at(3, None, "shells").swaps == 2
    assert options_at({"long": 3, "short": 1}, None, "shells").swaps == 1


@pytest.mark.parametrize("level", [0, 5, -1, 1.5, "2", True])
def test_a_level_off_the_ladder_is_refused(shells, level):
    with pytest.raises(TomworldError, match="`difficulty` must be from 1 to 4"):
        sample(domain="shells", difficulty=level)


def test_sample_does_not_climb(tomworld):
    result = tomworld("sample", "--difficulty", "auto")
    assert result.code == 1
    assert "--difficulty must be a whole number" in result.err
