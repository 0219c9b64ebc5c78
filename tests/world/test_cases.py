import pytest

from tests.stories import cases
from tomworld.actions import Story
from tomworld.domains.belief.questions import question_about
from tomworld.errors import StoryError

MATTER = ("chain", "fact", "subject", "state")


@pytest.mark.parametrize("case", cases("beliefs"), ids=lambda case: case["about"])
def test_beliefs(case):
    story = Story.from_dict(case["story"])
    for expected in case["expect"]:
        matter = [expected.get(name) for name in MATTER]
        assert story.answer(*matter) == expected["answer"], expected
        for flag in expected.keys() - {*MATTER, "answer"}:
            assert getattr(question_about(story, *matter), flag) == expected[flag], expected


@pytest.mark.parametrize("case", cases("refused"), ids=lambda case: case["about"])
def test_refused(case):
    with pytest.raises(StoryError, match=f"^step {len(case['story']['actions'])} "):
        Story.from_dict(case["story"])
