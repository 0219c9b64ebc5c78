"""Input past a limit is refused by a process that has little memory and little time."""

import json
import resource
import subprocess
import sys

import pytest

from tomworld import limits


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def refusal(*arguments):
    command = [sys.executable, "-m", "tomworld", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def crowd(size):
    return [{"action": "enter", "person": f"P{i}", "room": "hall"} for i in range(size)]


def shelved(count):
    move = {"action": "move", "person": "P0"}
    return [*crowd(1), *(move | {"object": f"o{i}", "container": f"c{i}"} for i in range(count))]


PACING = [*crowd(1), {"action": "leave", "person": "P0"}]
CHAT = {"action": "chat", "person": "P0", "topic": "the rent"}


@pytest.mark.parametrize(
    ("actions", "order", "cause"),
    [
        (PACING * 100_000, 2, f"at most {limits.MAX_ACTIONS:,} actions"),
        (crowd(10_000), 2, f"at most {limits.MAX_PEOPLE} people"),
        ([*crowd(30), CHAT], 8, f"the limit is {limits.MAX_QUESTIONS:,}"),
        (shelved(4000), 2, f"at most {limits.MAX_THINGS}"),
        ([*crowd(9), *shelved(400)[1:]], 2, "MB a story"),
        ([*crowd(60), *[CHAT] * 4900], 8, "the limit is"),
        ([*crowd(2), CHAT], 10**9, f"from 0 to {limits.MAX_ORDER}"),
    ],
    ids=["actions", "people", "questions", "objects", "bytes", "crowds", "order"],
)
def test_stories(tmp_path, actions, order, cause):
    (tmp_path / "story.json").write_text(json.dumps({"actions": actions}))
    assert cause in refusal("ask", tmp_path / "story.json", "--max-order", order)


@pytest.mark.parametrize(("start", "cause"), [("{", "longer than"), ("{\n", "larger than")])
def test_a_huge_file(tmp_path, start, cause):
    with (tmp_path / "huge.json").open("w") as file:
        file.write(start)
        file.truncate(8 * 2**30)
    assert cause in refusal("ask", tmp_path / "huge.json")
