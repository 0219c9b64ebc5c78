"""Worked examples for small narrators. They come first in a prompt, so they are read only once."""

from collections.abc import Iterable, Sequence

from tomworld.puzzles.tree import Tree

NAMES = ("Odile", "Bram", "Yusra", "Corwin")
"""A passage that has one of these, and should not, has copied an example."""


def _hint(reason: str) -> str:
    return f"\nLast time {reason.partition(': ')[0].rstrip('.')}." if reason else ""


def opening(setting: str, reason: str = "") -> str:
    return f"Describe the weather or the light in one sentence.{_hint(reason)}\nSetting: {setting}"


def event(plain: str, reason: str = "") -> str:
    return f"Retell: {plain}{_hint(reason)}"


def goal(who: str, setting: str) -> str:
    return f"Setting: {setting}\nWhat does {who}, want to get done today?"


GOALS = (
    (goal("Odile, the captain", "a ferry in fog"), "Odile wants to reach port before dark."),
    (goal("Bram, the apprentice", "a clock shop"), "Bram wants to mend his first watch unaided."),
    (goal("Yusra, the shepherd", "a farm in spring"), "Yusra wants to count the new lambs."),
)


def scene(setting: str, goals: Sequence[str], events: Sequence[str]) -> str:
    told = _numbered(events)
    return f"Setting: {setting}. {' '.join(goals)}\nTell each event, with a reason for it.\n{told}"


def _numbered(lines: Sequence[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


_SCENES = {
    ("a ferry in fog", "Odile wants to reach port before dark.", "Bram wants to mend the horn."): {
        "Odile and Bram entered the cabin.": (
            "With the fog thickening and much still to do, Odile and Bram came into the cabin."
        ),
        "Bram put the lamp in the oak trunk.": (
            "Bram needed space to mend the horn, so he put the lamp in the oak trunk."
        ),
        "Odile left the cabin.": (
            "Dark was coming on and the port was still far off, so Odile hurried out of the cabin."
        ),
        "Bram moved the lamp from the oak trunk to the pail.": (
            "Worried about the damp, Bram took the lamp from the oak trunk and put it in the pail."
        ),
    },
    ("a farm in spring", "Yusra wants to count the lambs.", "Corwin wants to fix the gate."): {
        "Corwin told Yusra in private, by phone, that the oar was in the sack in the loft.": (
            "Corwin liked to be helpful, so he phoned Yusra and told her in private that the oar "
            "was in the sack in the loft."
        ),
        "Yusra entered the loft.": "The last lamb counted, Yusra walked into the loft for a rest.",
        "Corwin left the loft.": "The gate would not fix itself, and Corwin left the loft.",
    },
}
SCENES = tuple(
    (scene(setting, goals, list(told)), _numbered(list(told.values())))
    for (setting, *goals), told in _SCENES.items()
)

OPENINGS = (
    (opening("a ferry in fog"), "A cold white fog lay over the ferry, and the engines throbbed."),
    (opening("a clock shop"), "Dusty afternoon light filled the clock shop."),
    (opening("a farm in spring"), "It was a mild spring morning, and the farm smelled of rain."),
)

# By the kind of step. A few like examples serve better, and faster, than many.
_TOLD = {
    "tell": {
        "Bram told Odile in private, by phone, that the oar was in the trunk in the loft.": (
            "Sounding tired, Bram phoned Odile and told her in private that the oar was in the "
            "trunk in the loft."
        ),
        "Yusra told everyone in the shed that the lamp was in the pail there.": (
            "In a clear voice, Yusra told everyone in the shed that the lamp was in the pail."
        ),
    },
    "chat": {
        "Corwin brought up the tide with everyone in the shed.": (
            "After some thought, Corwin brought up the tide with everyone in the shed."
        ),
        "Odile phoned Bram and brought up the fog in private.": (
            "Feeling uneasy, Odile phoned Bram and privately brought up the fog."
        ),
    },
    "look": {
        "Bram opened the trunk for everyone in the room to see, then closed it again. It was "
        "empty.": (
            "Curious, Bram opened the trunk for everyone in the room to see. It was empty, and he "
            "closed it again."
        ),
        "Yusra opened the pail for everyone in the room to see, then closed it again. It held the "
        "lamp.": (
            "With a grin, Yusra opened the pail for everyone in the room to see. It held the lamp, "
            "and she closed it again."
        ),
    },
    "enter": {
        "Odile and Bram entered the shed.": "Soon, Odile and Bram strolled into the shed.",
        "Corwin left the jetty and entered the loft.": (
            "Feeling restless, Corwin left the jetty and wandered into the loft."
        ),
        "Yusra entered the loft.": "Humming a tune, Yusra stepped into the loft.",
    },
    "leave": {
        "Odile left the shed.": "Soon afterwards, Odile walked out of the shed.",
        "Bram left the loft.": "With a yawn, Bram left the loft.",
        "Yusra left the jetty.": "Deep in thought, Yusra slowly left the jetty.",
    },
    "carry": {
        "Yusra picked up the lamp, carried it to the jetty and put it down there in the open.": (
            "Without delay, Yusra picked up the lamp, carried it to the jetty and set it down in "
            "the open."
        ),
        "Corwin polished the oar and left it lying in the open.": (
            "Taking his time, Corwin polished the oar and then left it lying in the open."
        ),
    },
    "move": {
        "Bram put the oar in the oak trunk.": "Smiling, Bram tucked the oar into the oak trunk.",
        "Yusra moved the lamp from the pail to the sea chest.": (
            "With great care, Yusra took the lamp out of the pail and placed it in the sea chest."
        ),
    },
}


_TOLD["change"] = _TOLD["carry"]


def events_like(kind: str) -> tuple[tuple[str, str], ...]:
    told = _TOLD.get(kind, _TOLD["move"])
    return tuple((event(example), prose) for example, prose in told.items())


def talk(speakers: str, plain: str, reason: str = "") -> str:
    return f"Write four lines of talk between {speakers}.{_hint(reason)}\n{plain}"


TALKS = (
    (
        talk("Odile and Bram", "Odile brings up the spring tide."),
        "Odile: I have been thinking about the spring tide.\n"
        "Bram: What about it?\n"
        "Odile: It could make this a busy week for us.\n"
        "Bram: Then we had better be ready.",
    ),
    (
        talk("Yusra and Corwin", "Yusra says that the lantern is in the sea chest in the loft."),
        "Yusra: By the way, the lantern is in the sea chest in the loft.\n"
        "Corwin: Good to know, thank you.\n"
        "Yusra: How is your day going?\n"
        "Corwin: Slowly, but I am getting there.",
    ),
    (
        talk("Bram and Yusra", "Bram says that the whistle has been polished."),
        "Bram: You should know that the whistle has been polished.\n"
        "Yusra: Thanks, I will keep that in mind.\n"
        "Bram: It has been a long morning.\n"
        "Yusra: It has, and I need a cup of tea.",
    ),
)


def reasons_for(statement: str, reason: str = "") -> str:
    return f"Give two facts and a rule from which this follows.{_hint(reason)}\n{statement}"


def tree_examples(trees: Iterable[Tree]) -> tuple[tuple[str, str], ...]:
    return tuple(
        (
            reasons_for(tree.statement),
            "".join(f"Fact: {fact.statement}\n" for fact in tree.facts) + f"Rule: {tree.rule}",
        )
        for tree in trees
    )
