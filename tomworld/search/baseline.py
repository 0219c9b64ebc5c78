"""The baseline: generate stories, and keep the hardest."""

from tomworld.puzzles.panel import Panel
from tomworld.search.hunt import Ground, Hunt
from tomworld.search.trial import Asking


class RandomSearch:
    def __init__(self, ground: Ground) -> None:
        self.ground = ground

    def pursue(self, hunt: Hunt) -> Asking[None]:
        while hunt.left > 0:
            yield from hunt.judge(hunt.begin(self.ground.fresh(hunt.random, self.is_wanted)))

    def is_wanted(self, panel: Panel) -> bool:
        """The benchmark's filtered baseline narrows this."""
        return True
