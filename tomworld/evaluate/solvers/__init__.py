"""The built-in solvers. Importing this registers them."""

from tomworld.evaluate.solvers import chain_of_thought, musr, stepwise, symbolic_tom, tree

__all__ = ["chain_of_thought", "musr", "stepwise", "symbolic_tom", "tree"]
