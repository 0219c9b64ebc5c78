"""The baseline: generate stories, and keep the hardest."""

from tomworld.puzzles.panel import Panel
from tomworld.search.candidate import Calls
from tomworld.search.space import SearchSpace
from tomworld.search.state import Search


class RandomSearch:
    def __init__(self, space: SearchSpace) -> None:
        self.space = space

    def run(self, search: Search) -> Calls[None]:
        while search.left > 0:
            yield from search.judge(search.begin(self.space.fresh(search.random, self.is_wanted)))

    def is_wanted(self, panel: Panel) -> bool:
        """The benchmark's filtered baseline narrows this."""
        return True
