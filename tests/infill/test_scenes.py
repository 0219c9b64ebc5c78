"""Scenes and whole stories, with a scripted narrator."""

import re

from tests.infill.scripted import STORY, Believer, Narrator, faithful, passage_of, told
from tomworld.infill import Choice


def asking(narrator, words):
    return [request.prompt for request in narrator.requests if words in request.prompt]


def spoiled(times):
    """Beth's leaving goes wrong in the first so many scene calls that ask for it."""
    asked = []

    def script(prompt):
        asked.extend(re.findall(r"Event \d+: Beth left", prompt))
        reply = faithful(prompt)
        is_spoiled = "Event " in prompt and len(asked) <= times
        return reply.replace("Beth left", "Anne left") if is_spoiled else reply

    return Narrator(script)


def test_the_plot_comes_first_and_each_scene_follows_from_the_story_so_far():
    record = told(narrator=(narrator := Narrator()), scene=3)
    narration = record.extra["narration"]
    assert all(passage["narrated"] for passage in narration["passages"])
    assert narration["reasons"][2] == {"step": 4, "reason": "for reason 3"}
    first, second = asking(narrator, "The next events")
    assert "Beth left the kitchen.\nWhy: for reason 3" in first
    assert passage_of(record, 4)["text"] in second and "Cy wants to finish early." in second


def test_only_the_line_that_failed_is_asked_for_again_and_it_is_told_why():
    record = told(narrator=(narrator := spoiled(1)), scene=3)
    repair = asking(narrator, "The next events")[1]
    assert re.findall(r"Event (\d):", repair) == ["3"] and 'exact words "Beth"' in repair
    assert passage_of(record, 4)["text"] == "Presently, Beth left the kitchen."


def test_a_scene_that_fails_twice_is_split():
    record = told(narrator=(narrator := spoiled(2)), scene=3)
    assert len(narrator.prompts_for("Beth left")) == 1
    assert passage_of(record, 4)["narrated"] and len(passage_of(record, 4)["rejected"]) == 2


def reading_judge():
    """A chat model that answers a numbered list of questions as the believer would."""
    believer = Believer(STORY)

    def script(prompt):
        lines = []
        for passage, rest in re.findall(r"<passage>\n(.*)\n</passage>((?:\n(?!<pass).*)*)", prompt):
            for number, listed in re.findall(r"Question (\d+):(?s:.*?)((?:\n[A-Z]\. .*)+)", rest):
                accounts = {line[3:]: line[0] for line in listed.strip().splitlines()}
                [chosen] = believer.choose(passage, [Choice("", tuple(accounts))])
                lines.append(f"**{number}.** {accounts[chosen or 'None of these.']}")
        return "\n".join(lines)

    return Narrator(script)


def test_a_whole_story_takes_three_calls_and_at_most_seven():
    for times, calls in ((0, 3), (1, 5), (9, 5)):
        narrator, judge = spoiled(times), reading_judge()
        record = told(narrator=narrator, judge=judge, whole=True)
        assert len(narrator.requests) + len(judge.requests) == calls
        passage = passage_of(record, 4)
        assert passage["narrated"] == (times < 3) and passage_of(record, 5)["narrated"]
        assert "Beth" in passage["text"] and "Anne" not in passage["text"]
