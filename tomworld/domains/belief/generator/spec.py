"""Requirements with every default filled in, as the generator reads them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from tomworld.actions import ACTIONS, MODIFIERS, Action, action_of, rules_for
from tomworld.domains.belief.facts import MEMORY, USUAL_FACTS, parse_facts
from tomworld.domains.belief.generator.cast_pool import NameCounts
from tomworld.domains.belief.questions.builder import check_size
from tomworld.domains.belief.questions.certified import MOST_OPTIONS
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
    min_actions: int
    facts: tuple[str, ...]
    balance: bool
    given: Requirements

    @cached_property
    def beliefs(self) -> tuple[str, ...]:
        """The facts that are asked about, less memories. Stories must differ on one of them."""
        return tuple(fact for fact in self.facts if fact != MEMORY) or USUAL_FACTS

    @cached_property
    def order_sensitive(self) -> bool:
        """Whether these actions can make the order of a certified chain's people matter."""
        order, has_secrets = self.certify or 0, "peek" in self.allowed or "distract" in self.allowed
        return has_secrets and (order == 2 or (order > 2 and "notice" in self.allowed))

    @cached_property
    def certified_chains(self) -> int:
        """How many certified questions with different answers there is room for."""
        order = self.certify or 0
        other_moves = _other_moves(self.required, self.objects)
        containers = (self.containers or 99) // max(self.objects, 1) - min(order, 2)
        actions = (self.max_actions - self.people - 3 * order - 2 * other_moves - 2) // 3
        room = (
            self.people - max(order - 1, 1),
            self.moves - order - other_moves,
            containers,
            actions,
        )
        return max(1, min(MOST_OPTIONS, *room))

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
            max(containers, (self.certified_chains + 2) * self.objects if self.certify else 0)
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
            each = max(
                self.rooms + 2 + ("look" in self.allowed),
                self.certified_chains + 3 if self.certify else 0,
            )
        containers = each * self.objects if self.containers is None else self.containers
        return self.needed._replace(containers=containers, topics=max(self.moves, 1))

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The fields of the Requirements that give this spec."""
        as_given = ("min_actions", "facts", "phrasing", "library_part")
        names = (field.name for field in fields(Requirements))
        return {name: getattr(self.given if name in as_given else self, name) for name in names}


def make_spec(given: Requirements, *, balance: bool = False) -> Spec:
    """Each default fits the values that were given."""
    actions, order = tuple(given.actions), given.certify or 0
    allowed, required = _kinds(actions)
    objects = _or(given.objects, int(_uses_objects(allowed)))
    people = _or(given.people, max(order - 1, 1) + MOST_OPTIONS if order else 3)
    if order and given.people is None:  # Fewer chains need fewer people.
        people = min(
            people, (given.moves or people) + (given.moves is None), given.max_actions or 999
        )
        people = max(min(people, (given.max_actions or 999) // 4), order, 3)
    rooms = _or(given.rooms, 2 if "carry" in allowed or _asks_only_of_rooms(given) else 1)
    least_moves = len(required & _moving(allowed))
    # The actions that a story needs besides its moves.
    others = max(people, rooms) + len(required - _moving(allowed) - set(MODIFIERS))
    others += max(objects - 1, 0)

    moves = max(3, least_moves)
    if order:
        moves = order + MOST_OPTIONS + _other_moves(required, objects)
    elif balance and "move" in allowed:
        moves = 3 + 2 * objects + max(least_moves - 1, 0)
    moves = max(moves, (given.min_actions or 0) // 3)
    if given.containers and "move" in allowed:
        moves = max(moves, given.containers - objects + max(least_moves - 1, 0))
    if given.max_actions:
        moves = max(min(moves, given.max_actions - others - 1), least_moves, order)
    moves = _or(given.moves, moves if _moving(allowed) else 0)

    length = _USUAL_LENGTH
    if order or balance or max(moves, given.containers or 0) + others >= length:
        length = max(length, people + 3 * moves + 2 * len(required))
        length += 2 * (max(rooms - 2, 0) + max(objects - 1, 0)) + (given.containers or 0)
    length = max(length, (given.min_actions or 0) * 3 // 2, (people + 4 * moves) * bool(order))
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
        min_actions=given.min_actions or 0,
        facts=parse_facts(given.facts),
        balance=balance,
        given=given,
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


def _other_moves(required: frozenset[str], objects: int) -> int:
    """The moves of a certified story that serve no chain. A carry needs a move before it."""
    return len(_moving(required) - {"move"}) + ("carry" in required) + max(objects - 1, 0)


def _asks_only_of_rooms(given: Requirements) -> bool:
    facts = set(given.facts or ())
    return bool(facts & {"room", "whereabouts"}) and facts <= {"room", "whereabouts", MEMORY}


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
        (
            "notice" in spec.allowed and not {"peek", "distract"}.intersection(spec.allowed),
            "notice needs something to be noticed: add peek or distract to `actions`",
        ),
        (
            spec.min_actions > spec.max_actions,
            f"`min_actions` {spec.min_actions} is more than `max_actions` {spec.max_actions}",
        ),
        (order and "container" not in spec.facts, "`certify` needs container among the `facts`"),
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
