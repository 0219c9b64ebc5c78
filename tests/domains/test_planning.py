import json
from random import Random

import pytest

from tests.reference import Reference, Refused
from tomworld import Verdict, sample


def tasks(steps, count):
    return list(sample({"steps": steps}, count, domain="planning", seed=steps))


def every_action(puzzle):
    story, by = Reference(puzzle, 2), {"person": puzzle["actor"]}
    yield by | {"action": "leave"}
    yield from (by | {"action": "enter", "room": room} for room in story.rooms)
    for container in story.containers:
        place = by | {"object": puzzle["goals"][0]["subject"], "container": container}
        yield place | {"action": "move"}
        yield place | {"action": "tell"}
        others = (person for person in story.people if person != puzzle["actor"])
        yield from (place | {"action": "tell", "to": person} for person in others)


def succeeds(puzzle, plan):
    """None if the plan is not legal."""
    try:
        end = Reference(puzzle | {"actions": puzzle["actions"] + plan}, 2)
    except Refused:
        return None
    return all(
        end.answer(tuple(g["chain"]), g["fact"], g["subject"]) == g["answer"]
        for g in puzzle["goals"]
    )


@pytest.mark.parametrize("steps", [1, 2, 3, 4, 5])
def test_the_plan_meets_goals_that_did_not_hold(steps):
    for record in tasks(steps, 6 - steps):
        puzzle = record.to_dict()["puzzle"]
        assert len(puzzle["plan"]) == steps <= puzzle["max_steps"]
        assert succeeds(puzzle, puzzle["plan"]) and not succeeds(puzzle, [])
        reply = json.dumps(puzzle["plan"])
        assert record.grade(record.questions[0], reply).verdict is Verdict.CORRECT


def test_brute_force_finds_no_shorter_plan():
    for record in [*tasks(2, 8), *tasks(3, 2)]:
        puzzle = record.to_dict()["puzzle"]
        actions, plans = list(every_action(puzzle)), [[]]
        for _ in puzzle["plan"][1:]:
            outcomes = [(p := [*plan, a], succeeds(puzzle, p)) for plan in plans for a in actions]
            assert not any(outcome for _, outcome in outcomes)
            plans = [plan for plan, outcome in outcomes if outcome is not None]


def test_random_legal_plans_are_judged_as_the_reference_does_and_seldom_succeed():
    random, wins = Random(0), []
    for record in tasks(3, 20):
        puzzle = record.to_dict()["puzzle"]
        actions = list(every_action(puzzle))
        for plan in (random.choices(actions, k=3) for _ in range(20)):
            outcome = succeeds(puzzle, plan)
            grade = record.grade(record.questions[0], json.dumps(plan))
            assert (grade.verdict is Verdict.CORRECT) == bool(outcome)
            assert outcome or grade.reason.startswith("step " if outcome is None else "a goal")
            wins += [outcome] * (outcome is not None)
    assert sum(wins) < 0.05 * len(wins)


def test_what_breaks_the_form_is_wrong_with_its_reason():
    [record] = tasks(2, 1)
    puzzle, question = record.to_dict()["puzzle"], record.questions[0]
    first, second = puzzle["plan"]
    other = next(a["person"] for a in puzzle["actions"] if a["person"] != puzzle["actor"])
    for plan, reason in [
        ([first, second, second], "more than 2 steps"),
        ([first | {"person": other}], f"only {puzzle['actor']} may act"),
        ([{"action": "chat", "person": puzzle["actor"], "topic": "tea"}], "chat is not allowed"),
    ]:
        grade = record.grade(question, json.dumps(plan))
        assert grade.verdict is Verdict.WRONG and reason in grade.reason
    assert record.grade(question, "I have no idea.").verdict is Verdict.UNREADABLE
    lines = "".join(f"\n{n}. {s.capitalize()}." for n, s in enumerate(question.answer.split("; ")))
    assert record.grade(question, f"Let me think.\nPlan:{lines}").verdict is Verdict.CORRECT
