"""Readers with a planted flaw test the logic. They stand for no real model."""

import pytest

from benchmarks.readers import PlantedReader, forgets_a_call_on_coming_back
from tests.endpoint import Endpoint, completion, error
from tests.search.readers import coin_toss, story_in
from tomworld import Enter, Leave, Move, Record, Story, Tell, diagnose, search_stories


def second_order_false(story, question):
    return story.answer((), question.fact, question.subject) if question.order == 2 else None


def found_by(flaw, slips=0.02, **options):
    with PlantedReader(flaw, slips).listening() as reader:
        return reader, list(search_stories(None, reader, all_hard=True, **options))


def test_a_rare_flaw_gives_distinct_failures_that_hold_in_fresh_casts():
    reader, records = found_by(forgets_a_call_on_coming_back, stories=2, budget=150)
    failing = [record for record in records if record.search.failures]
    assert len({record.puzzle.split_key() for record in failing}) == len(failing) > 15
    assert sum({r.source["index"]: r.search.stories_asked for r in records}.values()) == 300
    assert (
        sum({r.source["index"]: r.search.questions_asked for r in records}.values()) == reader.calls
    )
    for record in failing:
        (failure,), notes = record.search.failures, record.search
        (question,) = (q for q in record.questions if q.question == failure.question)
        assert reader.is_flawed_on(record.story, question)
        assert notes.control_correct and not notes.confirmed
        assert [cast.replies[0].verdict for cast in failure.recasts].count("wrong") == 3
        assert len({record.text, *(cast.text for cast in failure.recasts)}) > 3


def test_a_model_that_fails_a_whole_class_of_questions_gets_failures():
    _, (record, *_) = found_by(second_order_false, slips=0)
    assert record.search.failures or record.search.confirmed


def test_random_slips_are_no_failures():
    _, records = found_by(lambda story, question: None, stories=2, budget=100)
    assert len(records) == 2 and not any(record.search.failures for record in records)


def test_a_story_that_is_too_long_is_skipped_and_counted(tomworld):
    def reply(call):
        is_long = len(story_in(call.prompt)) > 650
        return error(400, code="context_length_exceeded") if is_long else coin_toss(call.prompt)

    with Endpoint(reply) as server:
        summary = tomworld("search", "--model", server.spec, "--budget", 20, "--json").json()
    assert summary["skipped"] > 0 == summary["unreadable"]
    assert len(summary["records"][0]["text"]) <= 650


def test_features_tell_where_an_answer_comes_from_and_what_it_ignores():
    story = Story(
        [
            *(Enter(person, "hall") for person in ("Anne", "Beth")),
            Move("Anne", "key", "box"),
            Leave("Beth"),
            Move("Anne", "key", "jar"),
            Tell("Anne", "key", "Beth", "jar"),
            Enter("Beth", "hall"),
            Move("Anne", "key", "bag", distracted="Beth"),
        ]
    )
    record = Record.of(story)
    question = next(q for q in record.questions if q.chain == ("Beth",))
    assert record.puzzle.features(question) >= {
        "the answer comes from a phone call that overrides a move",
        "the first person comes back into a room after a phone call gives the answer",
        "a move that comes later must be ignored because the first person is distracted",
    }
    groups = record.puzzle.groups(question)
    assert (groups["answer_from"], groups["ignored"]) == (
        ["a phone call"],
        ["someone is distracted"],
    )


def test_a_diagnosis_names_the_flaw_and_shrinks_its_example():
    with PlantedReader(forgets_a_call_on_coming_back).listening() as reader:
        found = diagnose(None, reader, max_calls=600)
    assert reader.calls <= 600
    weakness = found.weaknesses[0]
    assert "phone call" in weakness.description and "comes back" in weakness.description
    assert weakness.rate.share > 0.6 > 0.1 > weakness.rate_elsewhere.share
    example, twin = weakness.example, weakness.twin
    assert example.story.length <= 8 and abs(example.story.length - twin.story.length) <= 2
    assert example.questions[0].question == twin.questions[0].question
    assert reader.is_flawed_on(example.story, example.questions[0])
    assert not reader.is_flawed_on(twin.story, twin.questions[0])
    targets = [record for record in found.stories(20) if record.weakness.part == "target"][:20]
    assert sum(reader.is_flawed_on(r.story, r.questions[0]) for r in targets) > 10


@pytest.mark.parametrize("seed", range(2))
def test_a_reader_that_only_slips_has_no_weakness(seed):
    with PlantedReader(slips=0.1, seed=seed).listening() as reader:
        found = diagnose(None, reader, max_calls=300, seed=seed)
    assert not found.weaknesses and found.rate.interval[0] < 0.1 < found.rate.interval[1]


def test_a_climb_stops_on_the_axis_where_errors_appear():
    def loses_track_of_crowds(story, question):
        is_crowd = len(story.scene.people) > 3
        return is_crowd and next(o for o in question.options if o != question.answer)

    _, (record, *_) = found_by(loses_track_of_crowds, slips=0, difficulty="auto", budget=4)
    climb = record.search.climb
    assert climb["failed"] == ["people"] and climb["held_settings"]["people"] == 3
    assert climb["held"]["length"] == 5 and len(record.story.scene.people) == 4


@pytest.mark.parametrize("command", ["search", "diagnose", "eval"])
def test_a_dry_run_counts_thinking(tomworld, tmp_path, command):
    tomworld("sample", "--out", tmp_path / "s.jsonl")
    with Endpoint(lambda call: completion("box", tokens=(200, 905))) as server:
        flags = [command, *[tmp_path / "s.jsonl"] * (command == "eval"), "--model", server.spec]
        flags += ["--dry-run", "--input-price", 1, "--output-price", 10]
        assert "Thinking is not counted" in tomworld(*flags).out
        stated = tomworld(*flags, "--thinking-tokens", 900, "--json").json()
        assert not server.calls
        measured = tomworld(*flags, "--trial-calls", 3, "--json").json()
    assert len(server.calls) == 3
    assert (
        stated["thinking_tokens"]
        == measured["thinking_tokens"]
        == pytest.approx(900 * stated["calls"], rel=0.01)
    )
    assert stated["cost"] > 9 * stated["calls"] / 1000
