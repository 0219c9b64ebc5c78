"""The search for puzzles that a model gets wrong. It knows no kind of puzzle."""

from tomworld.search.run import STRATEGIES, search_stories

__all__ = ["STRATEGIES", "search_stories"]
