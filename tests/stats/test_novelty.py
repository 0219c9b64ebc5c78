from collections import Counter
from math import exp, prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.infill.scripted import STORY, told
from tomworld.puzzles.record import Record
from tomworld.puzzles.storage import write_stories
from tomworld.stats.novelty import LENGTHS, Corpus, self_bleu

texts = st.lists(st.sampled_from(["a", "ab", "é"]), min_size=1, max_size=30)


def grams(words, n):
    return Counter(tuple(words[i : i + n]) for i in range(len(words) - n + 1))


def bleu(words, references):
    precisions = []
    for n in (1, 2, 3, 4):
        own, most = grams(words, n), Counter()
        for reference in references:
            most |= grams(reference, n)
        precisions.append(((own & most).total() or 0.1) / max(own.total(), 1))
    closest = min(map(len, references), key=lambda n: (abs(n - len(words)), n))
    return min(1, exp(1 - closest / len(words))) * prod(precisions) ** 0.25


@settings(max_examples=40)
@given(st.lists(texts, min_size=2, max_size=5))
def test_self_bleu_is_the_mean_bleu_against_the_rest(stories):
    each = [bleu(words, stories[:i] + stories[i + 1 :]) for i, words in enumerate(stories)]
    assert self_bleu([" ".join(s) for s in stories]) == pytest.approx(sum(each) / len(each))


@settings(max_examples=40)
@given(st.lists(texts, min_size=1, max_size=3), texts, texts)
def test_the_creativity_index_agrees_with_its_definition(tmp_path_factory, files, head, tail):
    folder, words = tmp_path_factory.mktemp("corpus"), head + files[0][:9] + tail
    for number, text in enumerate(files):
        (folder / f"{number}.txt").write_text(" ".join(text), encoding="utf-8")
    expected = 0
    for n in LENGTHS:
        held = {gram for text in files for gram in grams(text, n)}
        starts = [i for i in range(len(words)) if tuple(words[i : i + n]) in held]
        expected += 1 - len({i + k for i in starts for k in range(n)}) / len(words)
    assert Corpus(folder).creativity_index(" ".join(words)) == pytest.approx(expected)


def test_stats_measures_prose_against_a_corpus_as_editors_save_it(tomworld, tmp_path):
    record, file, corpus = told(), tmp_path / "told.jsonl", tmp_path / "books"
    write_stories(file, [record, record])
    (corpus / "old").mkdir(parents=True)
    copy = "\ufeff" + record.extra["prose"].upper().replace(". ", ".\r\n")
    (corpus / "old" / "COPY.TXT").write_bytes(copy.encode())
    figures = tomworld("stats", file, "--corpus", corpus, "--json").json()["prose"]
    assert figures == {"stories": 2, "self_bleu": 1, "creativity_index": 0}
    assert "Prose: 2 stories, self-BLEU 1.000" in tomworld("stats", file).out
    (corpus / "old" / "COPY.TXT").write_bytes(b"")
    assert "hold no words" in tomworld("stats", file, "--corpus", corpus).err
    (corpus / "old" / "COPY.TXT").unlink()
    assert "holds no .txt" in tomworld("stats", file, "--corpus", corpus).err
    write_stories(file, [Record.of(STORY)])
    assert "has no prose" in tomworld("stats", file, "--corpus", corpus).err
