"""What a generated story must contain."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from tomworld.actions import ACTIONS, MODIFIERS, Action, action_of, parse_kinds, rules_for
from tomworld.domains.belief.generator.casts import Headcount
from tomworld.domains.belief.questions.builder import check_size
from tomworld.errors import RequirementsError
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
    max_actions: int | None = option(None, "The longest story: 15 by default.", (1, MAX_ACTIONS))
    max_order: int = option(2, "The longest chain of people to ask about.", (1, MAX_ORDER))
    certify: int | None = option(
        None, "Give each story a question of this order with no shortcut.", (1, MAX_CERTIFIED)
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "actions", parse_kinds(self.actions))
        super().__post_init__()


@dataclass(frozen=True)
class Plan:
    """Requirements with every default filled in, and free of plain contradictions."""

    actions: tuple[str, ...]
    allowed: tuple[str, ...]
    required: frozenset[str]
    people: int
    rooms: int
    moves: int
    objects: int
    containers: int | None
    open_share: float
    max_actions: int
    max_order: int
    certify: int | None

    @cached_property
    def moving(self) -> frozenset[str]:
        """The kinds that count towards `moves`."""
        return _moving(self.allowed)

    @cached_property
    def makers(self) -> dict[str, type[Action]]:
        """The action that proposes each kind, those that are always on included."""
        always = {name: ACTIONS[name] for name in ("enter", "leave", "place")}
        return always | {kind: action_of(kind) for kind in self.allowed if kind not in MODIFIERS}

    @cached_property
    def modifiers(self) -> tuple[str, ...]:
        return tuple(kind for kind in self.allowed if kind in MODIFIERS)

    @cached_property
    def introductions(self) -> int:
        """The most people that one action can bring into a story without their entering."""
        calls = any(
            kind.startswith(("chat", "info", "lie")) and not kind.endswith("public")
            for kind in self.allowed
        )
        return calls + ("peek" in self.allowed)

    @cached_property
    def rules(self) -> str:
        return rules_for(self.allowed)

    @cached_property
    def sets_scene(self) -> bool:
        """Whether objects come in by `place`, because moves cannot be spared for that."""
        spare = self.moves - len(self.required & self.moving - {"move"}) - (self.certify or 0)
        too_few = spare <= self.objects or (self.containers or 0) > spare + (self.certify or 0)
        return self.objects > 0 and ("move" not in self.allowed or too_few)

    @cached_property
    def needed(self) -> Headcount:
        talks = any(kind.startswith("chat") for kind in self.allowed)
        containers = 2 * self.objects if "move" in self.allowed else 0
        changes = "state" in self.allowed
        return Headcount(
            self.people,
            self.rooms,
            self.objects,
            max(containers, 3 if self.certify else 0)
            if self.containers is None
            else self.containers,
            int(talks),
            int(changes),
            int(changes),
        )

    @cached_property
    def wished(self) -> Headcount:
        each = 1
        if {"move", "look"}.intersection(self.allowed):
            each = max(self.rooms + 2 + ("look" in self.allowed), (self.certify or 0) + 2)
        containers = each * self.objects if self.containers is None else self.containers
        return self.needed._replace(containers=containers, topics=max(self.moves, 1))

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The fields of the Requirements that give this plan."""
        return {field.name: getattr(self, field.name) for field in fields(Requirements)}


def make_plan(given: Requirements, *, balance: bool = False) -> Plan:
    actions = tuple(given.actions)
    allowed, required = _kinds(actions)
    order = given.certify or 0
    least_moves = len(required & _moving(allowed))
    uses_objects = any(action_of(kind).needs_object for kind in allowed if kind not in MODIFIERS)
    objects = _or(given.objects, int(uses_objects))
    people = _or(given.people, max(3, order))
    moves = max(3, least_moves) if _moving(allowed) else 0
    if order:
        moves = order + 2 + max(least_moves, 1)
    elif balance and "move" in allowed:
        moves = 3 + 2 * objects + max(least_moves - 1, 0)
    moves = _or(given.moves, moves)
    roomy = max(15, people + 3 * moves + 2 * len(required)) if order or balance else 15
    plan = Plan(
        actions=actions,
        allowed=allowed,
        required=required,
        people=people,
        rooms=_or(given.rooms, 2 if "carry" in allowed else 1),
        moves=moves,
        objects=objects,
        containers=given.containers,
        open_share=given.open_share,
        max_actions=_or(given.max_actions, roomy),
        max_order=given.max_order,
        certify=given.certify,
    )
    if problem := _contradiction(plan, least_moves, uses_objects):
        raise RequirementsError(problem)
    check_size(people, 2 * objects + (people if plan.rooms > 1 else 0), plan.max_order)
    return plan


def _kinds(actions: tuple[str, ...]) -> tuple[tuple[str, ...], frozenset[str]]:
    """The kinds that may be used, and those that must be."""
    named = [kind for kind in actions if kind != "all"]
    # "chat" is already met by "chat-private".
    required = frozenset(k for k in named if not any(o.startswith(f"{k}-") for o in named))
    if "all" not in actions:
        return tuple(named), required
    broad = [
        kind
        for action in ACTIONS.values()
        for kind in action.kinds
        if not kind.endswith(("-private", "-public"))
    ]
    return tuple(dict.fromkeys([*broad, *MODIFIERS, *named])), required


def _moving(kinds: Iterable[str]) -> frozenset[str]:
    return frozenset(kind for kind in kinds if kind not in MODIFIERS and action_of(kind).is_move)


def _or(given: int | None, default: int) -> int:
    return default if given is None else given


def _contradiction(plan: Plan, least_moves: int, uses_objects: bool) -> str | None:
    actions, order = f"--actions {','.join(plan.actions)}", plan.certify or 0
    shortest = plan.moves + len(plan.required - plan.moving - set(MODIFIERS)) + 1
    problems = [
        (not set(plan.allowed) - set(MODIFIERS), "--actions must name an action, such as move"),
        (plan.moves < least_moves, f"{actions} needs --moves {least_moves} or more"),
        (plan.moves and not plan.moving, f"{actions} has nothing that counts towards --moves"),
        ("carry" in plan.required and plan.rooms < 2, "carry needs --rooms 2 or more"),
        (uses_objects and not plan.objects, f"{actions} needs --objects 1 or more"),
        (
            (plan.objects or plan.containers) and not uses_objects,
            f"{actions} has no use for --objects or --containers",
        ),
        (order and "move" not in plan.allowed, "--certify needs move among the --actions"),
        (order > plan.people, f"--certify {order} needs --people {order} or more"),
        (order > plan.moves, f"--certify {order} needs --moves {order} or more"),
        (
            shortest > plan.max_actions,
            f"--max-actions {plan.max_actions} is too few for {actions} with --moves {plan.moves}",
        ),
    ]
    return next((message for applies, message in problems if applies), None)
