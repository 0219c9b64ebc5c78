from tomworld.actions import Enter, Leave, Move, Story, Tell
from tomworld.domains.belief.structure import outline_of, structure_of

OPENING = [Enter("Anne", "hall"), Enter("Beth", "hall"), Move("Anne", "key", "box")]
SWITCH = [Leave("Anne"), Move("Beth", "key", "jar")]


def test_actions_that_affect_no_answer_change_the_structure_but_not_the_essence():
    plain = Story([*OPENING, *SWITCH])
    padded = Story([*OPENING, Leave("Beth"), Enter("Beth", "hall"), *SWITCH, Enter("Anne", "hall")])
    assert structure_of(plain) != structure_of(padded)
    assert outline_of(plain) == outline_of(padded)


def test_the_order_of_coming_in_does_not_change_the_essence():
    swapped = Story([OPENING[1], OPENING[0], OPENING[2], *SWITCH])
    assert outline_of(swapped) == outline_of(Story([*OPENING, *SWITCH]))


def test_whatever_affects_an_answer_changes_the_essence():
    stories = [
        Story([*OPENING, *SWITCH]),
        Story([*OPENING, *SWITCH, Tell("Beth", "key", "Anne", container="jar")]),
        Story([*OPENING, Leave("Anne"), Move("Beth", "key", "jar", peeking=["Anne"])]),
        Story([*OPENING, *SWITCH, Enter("Anne", "hall")], ["box"]),
    ]
    assert len({outline_of(story) for story in stories}) == 4
