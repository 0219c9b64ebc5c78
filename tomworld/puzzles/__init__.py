"""What all kinds of puzzle share."""

from tomworld.puzzles.domain import DOMAINS, AnyDomain, Domain, make_domain, register_domain
from tomworld.puzzles.options import Options, option
from tomworld.puzzles.puzzle import Puzzle
from tomworld.puzzles.question import Question
from tomworld.puzzles.record import Record
from tomworld.puzzles.step import Step
from tomworld.puzzles.trace import Trace, TraceStep

__all__ = [
    "DOMAINS",
    "AnyDomain",
    "Domain",
    "Options",
    "Puzzle",
    "Question",
    "Record",
    "Step",
    "Trace",
    "TraceStep",
    "make_domain",
    "option",
    "register_domain",
]
