"""What a search or a diagnosis would ask, for a dry run."""

from tomworld.models.projection import Workload
from tomworld.puzzles import AnyDomain
from tomworld.search.candidate import request_for
from tomworld.seeds import random_for

_EXAMPLES = 8
_USUAL_SHARE = 0.5
"""Of a panel that the guided search asks a weak model. A strong one is asked less."""


def search_workload(domain: AnyDomain, stories: int, strategy: str, rules: bool) -> Workload:
    """`stories` is the whole budget of the run."""
    random = random_for(0, "dry run")
    puzzles = [domain.sample(random) for _ in range(_EXAMPLES)]
    panels = [puzzle.panel() for puzzle in puzzles]
    requests = [
        request_for(puzzle, probe, puzzle.rules if rules else "")
        for puzzle, panel in zip(puzzles, panels, strict=True)
        for probe in panel.probes[:1]
    ]
    sizes = [len(panel.probes) + 1 for panel in panels]
    usual = sum(sizes) / len(sizes) * (_USUAL_SHARE if strategy == "guided" else 1)
    return Workload(requests, stories * usual, stories * max(*sizes, 9))
