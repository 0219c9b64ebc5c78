"""Requirements with every default filled in, as the generator reads them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from tomworld.actions import ACTIONS, MODIFIERS, Action, action_of, rules_for
from tomworld.domains.belief.generator.cast_pool import NameCounts
from tomworld.domains.belief.questions.builder import check_size
from tomworld.domains.belief.requirements import Requirements
from tomworld.errors import RequirementsError
from tomworld.limits import MAX_ACTIONS

_USUAL_LENGTH = 15


@dataclass(frozen=True)
class Spec:
    actions: tuple[str, ...]
    allowed: tuple[str, ...]
    """The kinds of action that a story may use."""
    required: frozenset[str]
    """Those that it must use."""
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
        """Whether objects first appear by a `place` action, as there are too few moves for it."""
        spare = self.moves - len(self.required & self.moving - {"move"}) - (self.certify or 0)
        too_few = spare <= self.objects or (self.containers or 0) > spare + (self.certify or 0)
        return self.objects > 0 and ("move" not in self.allowed or too_few)

    @cached_property
    def needed(self) -> NameCounts:
        """The fewest names that a context must have."""
        talks = any(kind.startswith("chat") for kind in self.allowed)
        containers = 2 * self.objects if "move" in self.allowed else 0
        changes = "state" in self.allowed
        return NameCounts(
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
    def wished(self) -> NameCounts:
        """The most names that a story can use."""
        each = 1
        if {"move", "look"}.intersection(self.allowed):
            each = max(self.rooms + 2 + ("look" in self.allowed), (self.certify or 0) + 2)
        containers = each * self.objects if self.containers is None else self.containers
        return self.needed._replace(containers=containers, topics=max(self.moves, 1))

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The fields of the Requirements that give this spec."""
        return {field.name: getattr(self, field.name) for field in fields(Requirements)}


def make_spec(given: Requirements, *, balance: bool = False) -> Spec:
    """Each default fits the values that were given."""
    actions, order = tuple(given.actions), given.certify or 0
    allowed, required = _kinds(actions)
    objects = _or(given.objects, int(_uses_objects(allowed)))
    people = _or(given.people, max(3, order))
    rooms = _or(given.rooms, 2 if "carry" in allowed else 1)
    least_moves = len(required & _moving(allowed))
    # The actions that a story needs besides its moves.
    others = max(people, rooms) + len(required - _moving(allowed) - set(MODIFIERS))
    others += max(objects - 1, 0)

    moves = max(3, least_moves)
    if order:
        moves = order + 2 + max(least_moves, 1)
    elif balance and "move" in allowed:
        moves = 3 + 2 * objects + max(least_moves - 1, 0)
    if given.containers and "move" in allowed:
        moves = max(moves, given.containers - objects + max(least_moves - 1, 0))
    if given.max_actions:
        moves = max(min(moves, given.max_actions - others - 1), least_moves, order)
    moves = _or(given.moves, moves if _moving(allowed) else 0)

    length = _USUAL_LENGTH
    if order or balance or max(moves, given.containers or 0) + others >= length:
        length = max(length, people + 3 * moves + 2 * len(required))
        length += 2 * (max(rooms - 2, 0) + max(objects - 1, 0)) + (given.containers or 0)
    spec = Spec(
        actions=actions,
        allowed=allowed,
        required=required,
        people=people,
        rooms=rooms,
        moves=moves,
        objects=objects,
        containers=given.containers,
        open_share=given.open_share,
        max_actions=_or(given.max_actions, min(length, MAX_ACTIONS)),
        max_order=given.max_order,
        certify=given.certify,
    )
    if problem := _contradiction(spec):
        raise RequirementsError(problem)
    check_size(people, 2 * objects + (people if rooms > 1 else 0), spec.max_order)
    return spec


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


def _uses_objects(kinds: Iterable[str]) -> bool:
    return any(action_of(kind).needs_object for kind in kinds if kind not in MODIFIERS)


def _contradiction(spec: Spec) -> str | None:
    actions, order = f"`actions` {','.join(spec.actions)}", spec.certify or 0
    least_moves, uses_objects = len(spec.required & spec.moving), _uses_objects(spec.allowed)
    shortest = spec.moves + len(spec.required - spec.moving - set(MODIFIERS)) + 1
    problems = [
        (not set(spec.allowed) - set(MODIFIERS), "`actions` must name an action: add move"),
        (spec.moves < least_moves, f"{actions} needs `moves` {least_moves} or more"),
        (spec.moves and not spec.moving, f"{actions} has nothing that counts towards `moves`"),
        ("carry" in spec.required and spec.rooms < 2, "carry needs `rooms` 2 or more"),
        (uses_objects and not spec.objects, f"{actions} needs `objects` 1 or more"),
        (
            (spec.objects or spec.containers) and not uses_objects,
            f"{actions} has no use for `objects` or `containers`",
        ),
        (order and "move" not in spec.allowed, "`certify` needs move among the `actions`"),
        (order > spec.people, f"`certify` {order} needs `people` {order} or more"),
        (order > spec.moves, f"`certify` {order} needs `moves` {order} or more"),
        (
            shortest > spec.max_actions,
            f"`max_actions` {spec.max_actions} is too few for {actions} with `moves` {spec.moves}",
        ),
    ]
    return next((message for applies, message in problems if applies), None)
