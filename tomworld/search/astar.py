"""A* over story prefixes, as ExploreToM defines it (Sclar et al., 2025)."""

from dataclasses import dataclass
from random import Random

from tomworld.domains.belief.generator.draft import Draft
from tomworld.domains.belief.generator.random_actions import with_random_action
from tomworld.domains.belief.questions.builder import has_interesting_question
from tomworld.domains.belief.questions.panel import panel_for
from tomworld.domains.belief.structure import structure_of
from tomworld.search.frontier import Frontier, branching
from tomworld.search.hunt import Ground, Hunt
from tomworld.search.trial import Asking

H_WEIGHT = 0.1
ROLLOUTS = 50
EDGE_ACTIONS = 3
_EDGE_TRIES = 20
_BARREN_ROOTS = 20


@dataclass(frozen=True, eq=False)
class Node:
    draft: Draft
    g: float


class AStar:
    def __init__(self, ground: Ground) -> None:
        self.ground = ground

    def pursue(self, hunt: Hunt) -> Asking[None]:
        seen: set[str] = set()
        barren = 0
        while hunt.left > 0:
            before = hunt.stories_asked
            if barren < _BARREN_ROOTS and not self.ground.spec.certify:
                yield from self._from_root(hunt, seen)
            else:  # Certified stories are built whole, and tiny ones run out of new prefixes.
                yield from hunt.judge(hunt.begin(self.ground.fresh(hunt.random)))
            barren = barren + 1 if hunt.stories_asked == before else 0

    def _from_root(self, hunt: Hunt, seen: set[str]) -> Asking[None]:
        frontier: Frontier[Node] = Frontier()
        frontier.put(Node(self.ground.sampler.empty(hunt.random), 1.0), 1.0)
        while frontier:
            node = frontier.pop()
            for _ in range(branching(node.g)):
                if hunt.left == 1 and hunt.best is None:
                    yield from hunt.judge(hunt.begin(self._finished(node.draft, hunt.random)))
                if hunt.left <= 0:
                    return
                child = _edge(node.draft, hunt.random)
                if child and (g := (yield from self._measure(child, hunt, seen))) is not None:
                    h = self.heuristic(child, hunt.random)
                    frontier.put(Node(child, g), g + H_WEIGHT * h)

    def _measure(self, draft: Draft, hunt: Hunt, seen: set[str]) -> Asking[float | None]:
        """g, or None for a story that leads no further."""
        ground, panel = self.ground, panel_for(draft.story, draft.spec)
        if draft.is_finished():
            if ground.is_askable(panel) and ground.claim(draft.story):
                yield from hunt.judge(hunt.begin(draft))
            return None
        if not panel.probes:
            return 1.0
        if (structure := structure_of(draft.story)) in seen:
            return None
        seen.add(structure)
        trial = hunt.begin(draft)
        yield from hunt.ask(trial, trial.unasked)
        return trial.score

    def heuristic(self, draft: Draft, random: Random) -> float:
        """The share of random continuations that miss the requirements."""
        finish = self.ground.sampler.finish
        return sum(finish(draft, random) is None for _ in range(ROLLOUTS)) / ROLLOUTS

    def _finished(self, draft: Draft, random: Random) -> Draft:
        """The last of the budget goes to a finished story, from this prefix if it has one."""
        ground = self.ground
        for _ in range(ROLLOUTS):
            done = ground.sampler.finish(draft, random)
            if (
                done
                and ground.is_askable(panel_for(done.story, done.spec))
                and ground.claim(done.story)
            ):
                return done
        return ground.fresh(random)


def _edge(draft: Draft, random: Random) -> Draft | None:
    """Up to three more actions, which bring the story nearer the requirements."""
    distance = _distance(draft)
    for _ in range(_EDGE_TRIES):
        child: Draft | None = draft
        for _ in range(random.randint(1, EDGE_ACTIONS)):
            child = child and with_random_action(child, random)
        if child and _distance(child) < distance:
            return child
    return None


def _distance(draft: Draft) -> int:
    spec, scene = draft.spec, draft.story.scene
    unnamed = spec.people + spec.rooms - len(scene.people) - len(scene.rooms)
    return (
        draft.actions_needed + unnamed + (not has_interesting_question(draft.story, spec.max_order))
    )
