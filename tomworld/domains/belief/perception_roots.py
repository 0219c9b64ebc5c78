"""Who saw a move and who missed it, as facts that the soft style only implies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tomworld.actions import Change, Move, Story
from tomworld.puzzles.tree import Root, Tree

UNNOTICED = (
    "Unless the story says so, nobody noticed where another's attention was: all took it that "
    "those in a room, and only they, saw what was done there."
)
"""Opens every soft story, so it hints at nothing. Nested beliefs rest on it."""

GIVEAWAYS = (
    r"sees?|saw|seen|seeing|unseen|watch(ed|es|ing)|(un)?notic\w+|miss(ed|es|ing)?|witness\w*|"
    r"observ\w+|distract\w+|peek\w*|sp(ied|ying)|spott\w+|(un)?aware|oblivious|overlook\w*|"
    r"perceiv\w+|reali[sz]\w+|kn[eo]ws?|glimps\w+|secretly"
)
_ADVICE = (
    "- The facts are about posture, position, occupation or surroundings at that one moment, with "
    "no word for seeing, watching, noticing, missing, knowing or being distracted.\n"
    "- Nobody comes, goes, speaks or handles the story's objects."
)
_EXAMPLES = (
    Tree(
        "Odile did not see what Bram did.",
        (Tree("Odile had fallen asleep in a chair."), Tree("Odile had her eyes shut.")),
        "A person who is asleep does not see what happens.",
    ),
    Tree(
        "Yusra saw what Corwin did.",
        (Tree("Yusra was facing Corwin."), Tree("Yusra had her eyes on Corwin's hands.")),
        "A person who has their eyes on someone sees what they do.",
    ),
    Tree(
        "Bram had fallen asleep.",
        (Tree("Bram was snoring."), Tree("Bram's head had sunk onto his chest.")),
        "A person who is snoring has fallen asleep.",
    ),
    Tree(
        "Corwin did not see what Yusra did.",
        (Tree("Corwin had his back to Yusra."), Tree("Corwin was deep in a crossword.")),
        "A person does not see what happens behind their back.",
    ),
)


def perception_roots(moment: Story, people: Sequence[str]) -> tuple[Root, ...]:
    """Empty unless the action is a move or a change that someone else saw or missed, unnoticed."""
    action = moment.action
    if (
        not isinstance(action, Move | Change)
        or type(action) not in (Move, Change)
        or action.noticed
    ):
        return ()
    return tuple(_roots(action, moment, people))


def _roots(action: Move | Change, moment: Story, people: Sequence[str]) -> Iterator[Root]:
    actor, event = action.person, moment.events[0]
    room = moment.scene.people[actor] or ""
    for person in people:
        saw, is_there = person in event.perceivers, person in event.audience
        if person == actor or not (saw or is_there):
            continue
        seen, missed = f"{person} saw what {actor} did.", f"{person} did not see what {actor} did."
        where = "is there too" if is_there else "is outside it, by a gap, a window or a screen"
        alone = replace(
            action, distracted=(person,) * (not saw), peeking=(person,) * (not is_there)
        )
        yield Root(
            statement=seen if saw else missed,
            opposite=missed if saw else seen,
            person=person,
            situation=f"{actor} is doing something in the {room}. {person} {where}.",
            advice=_ADVICE,
            question=f"At this moment {actor} does something in the {room}. "
            "What would a reader conclude?",
            giveaways=GIVEAWAYS,
            fallback=alone.onlookers(moment.before),
            optional_names=(actor, room),
            unrelated=(f"{person} was {'outside' if is_there else 'inside'} the {room}.",),
            examples=_EXAMPLES,
            notes={"saw": saw},
        )
