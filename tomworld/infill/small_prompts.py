"""Worked examples for small narrators. They come first in a prompt, so they are read only once."""

from collections.abc import Iterable

from tomworld.puzzles.tree import Tree

NAMES = ("Odile", "Bram", "Yusra", "Corwin")
"""A passage that has one of these, and should not, has copied an example."""


def _hint(reason: str) -> str:
    return f"\nLast time {reason.partition(': ')[0].rstrip('.')}." if reason else ""


def opening(setting: str, reason: str = "") -> str:
    return f"Describe the weather or the light in one sentence.{_hint(reason)}\nSetting: {setting}"


def event(plain: str, goal: str = "", reason: str = "") -> str:
    return f"{goal}\nRetell this, and say why: {plain}{_hint(reason)}".lstrip()


def goal(who: str, setting: str) -> str:
    return f"Setting: {setting}\nWhat does {who}, want to get done today?"


GOALS = (
    (goal("Odile, the captain", "a ferry in fog"), "Odile wants to reach port before dark."),
    (goal("Bram, the apprentice", "a clock shop"), "Bram wants to mend his first watch unaided."),
    (goal("Yusra, the shepherd", "a farm in spring"), "Yusra wants to count the new lambs."),
)


OPENINGS = (
    (opening("a ferry in fog"), "A cold white fog lay over the ferry, and the engines throbbed."),
    (opening("a clock shop"), "Dusty afternoon light filled the clock shop."),
    (opening("a farm in spring"), "It was a mild spring morning, and the farm smelled of rain."),
)

_GOALS = {
    "Odile": "Odile wants to reach port before dark.",
    "Bram": "Bram wants to mend the horn.",
    "Yusra": "Yusra wants to count the new lambs.",
    "Corwin": "Corwin wants to fix the gate.",
}

# By the kind of step. A few like examples serve better, and faster, than many.
_TOLD = {
    "tell": {
        "Bram told Odile in private, by phone, that the oar was in the trunk in the loft.": (
            "Bram thought it might save some trouble, so he phoned Odile and told her in private "
            "that the oar was in the trunk in the loft."
        ),
        "Yusra told everyone in the shed that the lamp was in the pail there.": (
            "Not wanting to be asked later, Yusra told everyone in the shed that the lamp was in "
            "the pail."
        ),
    },
    "chat": {
        "Corwin brought up the tide with everyone in the shed.": (
            "The gate could wait a minute, so Corwin brought up the tide with everyone in the shed."
        ),
        "Odile phoned Bram and brought up the fog in private.": (
            "Worried that they would be late, Odile phoned Bram and privately brought up the fog."
        ),
    },
    "look": {
        "Bram opened the trunk for everyone in the room to see, then closed it again. It was "
        "empty.": (
            "Hoping for a spare part, Bram opened the trunk for everyone in the room to see. It "
            "was empty, and he closed it again."
        ),
        "Yusra opened the pail for everyone in the room to see, then closed it again. It held the "
        "lamp.": (
            "To take stock, Yusra opened the pail for everyone in the room to see. It held the "
            "lamp, and she closed it again."
        ),
    },
    "enter": {
        "Odile and Bram entered the shed.": (
            "There was much to do before dark, so Odile and Bram came into the shed."
        ),
        "Corwin left the jetty and entered the loft.": (
            "Corwin needed some nails for the gate, so he left the jetty and went into the loft."
        ),
        "Yusra entered the loft.": "Tired from counting lambs, Yusra stepped into the loft.",
    },
    "leave": {
        "Odile left the shed.": "Dark was coming on, so Odile hurried out of the shed.",
        "Bram left the loft.": "The horn would not mend itself, and so Bram left the loft.",
        "Yusra left the jetty.": "Remembering that the lambs were waiting, Yusra left the jetty.",
    },
    "carry": {
        "Yusra picked up the lamp, carried it to the jetty and put it down there in the open.": (
            "It would be more use there, so Yusra picked up the lamp, carried it to the jetty and "
            "set it down in the open."
        ),
        "Corwin polished the oar and left it lying in the open.": (
            "Glad of a rest from the gate, Corwin polished the oar and left it lying in the open."
        ),
    },
    "move": {
        "Bram put the oar in the oak trunk.": (
            "Bram needed room to work on the horn, so he put the oar in the oak trunk."
        ),
        "Yusra moved the lamp from the pail to the sea chest.": (
            "Afraid that it might get damp, Yusra took the lamp out of the pail and placed it in "
            "the sea chest."
        ),
        "Corwin moved the whistle from the sack to the tin.": (
            "Corwin liked things tidy, so he shifted the whistle from the sack to the tin."
        ),
    },
}
_TOLD["change"] = _TOLD["carry"]


def events_like(kind: str) -> tuple[tuple[str, str], ...]:
    told = _TOLD.get(kind, _TOLD["move"])
    return tuple((event(plain, _GOALS[plain.split()[0]]), prose) for plain, prose in told.items())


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
