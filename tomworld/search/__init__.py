"""Story requirements, random sampling, and the search for hard stories."""

from collections.abc import Callable

from tomworld.domains.belief.requirements import Requirements
from tomworld.domains.belief.structure import essence_of, structure_of
from tomworld.search.astar import AStar
from tomworld.search.baseline import RandomSearch
from tomworld.search.guided import Guided
from tomworld.search.hunt import Ground
from tomworld.search.running import Strategy

STRATEGIES: dict[str, Callable[[Ground], Strategy]] = {
    "guided": Guided,
    "astar": AStar,
    "random": RandomSearch,
}

__all__ = ["STRATEGIES", "Requirements", "essence_of", "structure_of"]
