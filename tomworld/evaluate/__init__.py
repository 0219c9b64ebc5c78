"""Scoring models with solvers, and reports on why they fail."""

from importlib import import_module
from typing import Any

from tomworld.evaluate import solvers  # noqa: F401 (importing it registers them)
from tomworld.evaluate.evaluation import evaluate
from tomworld.evaluate.metrics import summarise
from tomworld.evaluate.regrade_run import regrade
from tomworld.evaluate.runs import Run, read_run
from tomworld.evaluate.solver import Item, Skip, Solver, make_solver, register_solver

__all__ = [
    "Item",
    "Run",
    "Skip",
    "Solver",
    "evaluate",
    "make_solver",
    "read_run",
    "register_solver",
    "regrade",
    "report",
    "summarise",
]


def __getattr__(name: str) -> Any:
    """`report` is public here, but is built on this package, so it is imported on first use."""
    if name == "report":
        return import_module("tomworld.report").report
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
