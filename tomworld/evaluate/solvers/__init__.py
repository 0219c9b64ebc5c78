"""The built-in solvers. Importing this registers them."""

from tomworld.evaluate.solvers import chain_of_thought, symbolic_tom, tree

__all__ = ["chain_of_thought", "symbolic_tom", "tree"]
