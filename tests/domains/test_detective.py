"""Detective puzzles against the rules, as the reference tracker applies them."""

import json

import pytest

from tests.reference import Reference
from tomworld import sample


def fitting(puzzle):
    """The reference refuses a story that is not allowed, so each suspect could have done it."""
    for suspect in puzzle["suspects"]:
        story = Reference(json.loads(json.dumps(puzzle).replace('"?"', json.dumps(suspect))), 2)
        if all(
            story.answer(tuple(r["chain"]), r["fact"], r["subject"], r.get("state")) == r["answer"]
            for r in puzzle["remarks"]
        ):
            yield suspect


@pytest.mark.parametrize("level", [1, 2, 3, 4])
def test_only_the_gold_suspect_fits(level):
    for record in sample(None, 12 // level, domain="detective", difficulty=level, seed=level):
        puzzle = record.to_dict()["puzzle"]
        assert list(fitting(puzzle)) == [record.questions[0].answer]
        assert {remark["chain"][0] for remark in puzzle["remarks"]} == set(puzzle["suspects"])
        assert all(suspect in record.solution for suspect in puzzle["suspects"])


def test_a_twin_has_the_same_remarks_and_another_culprit():
    records = {record.id: record for record in sample(None, 8, domain="detective", twins=True)}
    for record in records.values():
        twin = records[record.twin]
        ours, theirs = (r.to_dict()["puzzle"] for r in (record, twin))
        assert ours["remarks"] == theirs["remarks"]
        assert list(fitting(theirs)) == [twin.questions[0].answer] != [record.questions[0].answer]
