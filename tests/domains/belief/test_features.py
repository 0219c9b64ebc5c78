"""The steps that an answer comes from."""

from tomworld import sample
from tomworld.domains.belief.facts import fact_of
from tomworld.domains.belief.features import grounds_of, source_of


def test_the_source_is_the_last_change():
    compared = 0
    for record in sample("all", 30):
        for question in record.questions:
            if question.chain and question.fact != "knows":
                asked = record.story, question.chain, fact_of(question)
                if changes := grounds_of(*asked).changes:
                    assert source_of(*asked) is changes[-1]
                    compared += 1
    assert compared > 200
