import json

import pytest

from tomworld.models.embedded.chat_template import ChatTemplate

TURNS = "{% for m in messages %}<{{ m.role }}>{% generation %}{{ m.content }}"
TURNS += "{% endgeneration %}<eot>{% endfor %}"
ASKED = [{"role": "user", "content": "Where?"}]


def template(folder, source):
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": "stale"}))
    (folder / "chat_template.jinja").write_text(source)
    return ChatTemplate(folder)


def test_a_current_template_renders_the_same_every_day(tmp_path):
    made = template(tmp_path, "{{ strftime_now('%Y') }}" + TURNS)
    assert made.render(ASKED) == "2026<user>Where?<eot>"
    assert made.end_of_turn() == "<eot>"


@pytest.mark.parametrize(
    "ending",
    [
        "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}",
        "{# </think> #}<think>\n{{ '' }}",
        "{# </think> #}",
    ],
    ids=["has a switch", "opens the thinking", "leaves it to the model"],
)
def test_options_are_scored_after_the_thinking(tmp_path, ending):
    made = template(tmp_path, TURNS + ending)
    assert made.render(ASKED, at_once=True) == "<user>Where?<eot><think>\n\n</think>\n\n"
    assert "</think>" not in made.render(ASKED)
