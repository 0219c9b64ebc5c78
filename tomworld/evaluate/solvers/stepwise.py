"""A solver that asks for its steps in a fixed form, so that each can be graded."""

from dataclasses import dataclass

from tomworld.evaluate.solver import Item, Skip, Solver, register_solver
from tomworld.evaluate.solvers.prompts import asked
from tomworld.evaluate.steps import STEPS_SOLVER, gradable_steps
from tomworld.models import Model, Reply, Request
from tomworld.puzzles.question import menu


@register_solver
@dataclass(frozen=True)
class Stepwise(Solver):
    name = STEPS_SOLVER

    def solve(self, item: Item, model: Model) -> list[Reply]:
        if not (steps := gradable_steps(item.record, item.gold)):
            raise Skip("no steps to grade for this kind of question")
        listed = (f"{n}. {step.goal} ({menu(step.options)})" for n, step in enumerate(steps, 1))
        form = (
            'Give each result on a line of its own, as in "1: ...". Then end with a line of the '
            f'form "Answer: ...", giving one of: {menu(item.options)}.'
        )
        prompt = "\n".join([asked(item), "", "First work out these steps:", *listed, form])
        return model.complete([Request(prompt, length=30 + 12 * len(steps))])
