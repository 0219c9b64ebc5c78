"""The built-in kinds of puzzle, one folder each. Importing a kind registers it."""

from tomworld.domains.belief.domain import Belief

__all__ = ["Belief"]
