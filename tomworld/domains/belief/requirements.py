"""What a generated story must contain."""

from collections.abc import Sequence
from dataclasses import dataclass

from tomworld.actions import parse_kinds
from tomworld.limits import MAX_ACTIONS, MAX_ORDER, MAX_PEOPLE
from tomworld.puzzles import Options, option

MAX_CERTIFIED = 5


@dataclass(frozen=True, kw_only=True)
class Requirements(Options):
    """Counts are exact. Those left as None take a default that fits the rest."""

    actions: str | Sequence[str] = option(
        "move,info",
        "Any of move, carry, state, look, chat, info, lie, peek and distract, or all. "
        "chat and info also come with -private and -public.",
    )
    people: int | None = option(None, "People in each story: 3 by default.", (2, MAX_PEOPLE))
    rooms: int | None = option(None, "Rooms in each story: 1, or 2 with carry.", (1, 50))
    moves: int | None = option(
        None, "Move, carry, change and chat actions: 3 by default.", (0, MAX_ACTIONS)
    )
    objects: int | None = option(None, "Objects in each story: 1 by default.", (0, 50))
    containers: int | None = option(None, "Containers in each story.", (0, 100))
    open_share: float = option(0.0, "The share of containers that are open.", (0, 1))
    max_actions: int | None = option(
        None, "The longest story: 15, or enough for the rest.", (1, MAX_ACTIONS)
    )
    max_order: int = option(2, "The longest chain of people to ask about.", (1, MAX_ORDER))
    certify: int | None = option(
        None, "Give each story a question of this order with no shortcut.", (1, MAX_CERTIFIED)
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "actions", parse_kinds(self.actions))
        super().__post_init__()
