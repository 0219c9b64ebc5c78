import json
import re
import tomllib
from pathlib import Path
from random import Random

import pytest

from tomworld import TomworldError, read_stories, sample, write_stories
from tomworld.domains.belief import phrasing
from tomworld.puzzles import make_domain
from tomworld.search.failures import recheck_of

VARIED = {"actions": "all", "phrasing": "varied"}
MEANINGS = {
    "in private": "privat",
    "phone": "phone|rang",
    "everyone": "everyone|all in the room|whole room",
    "a lie": r"\blie\b|lying,",
    "distracted": "distracted",
    "found the": "found|came (across|upon)|discovered",
    "in the open": "in the open|(plain|full) view",
    "nobody noticed": "(?i:nobody (noticed|realised)|unknown to anyone|without anyone noticing)",
}


def test_only_the_words_change():
    plain = sample({"actions": "all"}, 30)
    for one, varied in zip(plain, sample(VARIED, 30), strict=True):
        assert (one.story, one.questions) == (varied.story, varied.questions)
        assert one.text != varied.text


def test_each_step_keeps_its_names_and_what_decides_who_knows():
    for number, record in enumerate(sample({"actions": "all", "open_share": 0.3}, 300)):
        puzzle, names = record.puzzle, record.puzzle.names()
        told = puzzle.varied_steps(record.cast, Random(number))
        for step, words in list(zip(puzzle.steps(), told, strict=True))[1:]:
            for role in record.cast.roles.values():
                words = words.replace(f" the {role}", "")
            assert set(names.found_in(words)) == set(names.found_in(step.full_text))
            for plain, varied in MEANINGS.items():
                assert plain not in step.full_text or re.search(varied, words), words


def test_all_wordings_of_a_step_have_the_same_slots():
    lists = tomllib.loads(Path(phrasing.__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    same = {"there": "new", "Claim": "claim"}
    optional = {"it", "was", "matter", "by_the_way", "person"}
    for name in lists.keys() - {"shows", "does_not_show", "held", "empty"}:
        slots = {
            frozenset(same.get(slot, slot) for slot in re.findall(r"{(\w+)}", entry)) - optional
            for entry in lists[name]
        }
        assert len(slots) == 1, name


def test_wordings_can_be_held_out():
    def verbs(part):
        texts = " ".join(r.text for r in sample({"phrasing": "varied", "library_part": part}, 80))
        return set(re.findall(r"\b(went out of|walked out of|departed from|headed out of)", texts))

    assert verbs("train") == {"walked out of", "headed out of"}
    assert verbs("test") == {"went out of", "departed from"}
    with pytest.raises(TomworldError, match="needs `phrasing` varied"):
        sample({"library_part": "test"})


def test_ask_keeps_varied_words_until_the_actions_are_edited(tomworld, tmp_path):
    write_stories(file := tmp_path / "s.jsonl", sample(None, 1))
    [plain] = read_stories(file)
    file.write_text(tomworld("ask", file, "--phrasing", "varied").out)
    varied = json.loads(file.read_text())
    assert plain.text != varied["text"] == json.loads(tomworld("ask", file).out)["text"]
    varied["actions"].append({"action": "enter", "person": "Zed", "room": "loft"})
    file.write_text(json.dumps(varied))
    assert json.loads(tomworld("ask", file).out)["text"] == f"{plain.text} Zed entered the loft."


@pytest.mark.parametrize(("given", "varied"), [(None, 2), ("plain", 0), ("varied", 4)])
def test_a_search_rechecks_in_both_phrasings_unless_one_is_named(given, varied):
    domain, random = make_domain({"phrasing": given}), Random(0)
    puzzle = domain.sample(random)
    again = [recheck_of(domain, puzzle, puzzle.panel().probes[0], n, random)[0] for n in range(4)]
    assert sum(one.text != one.story.text for one in again) == varied
