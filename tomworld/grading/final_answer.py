"""The strict reader, for rewards: a bare option, or one marked final answer, and nothing else.

A reward that read free prose would be learned as a way to name several options at once.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from tomworld.grading.mentions import mark_options

_THINKING = r"(?:\w{1,9}:)?(?:think|thinking|thought|reasoning|scratchpad|analysis)"
_THINKING_STARTS = re.compile(
    rf"[<◁]{_THINKING}[>▷]|\[think\]|<\|begin_of_thought\|>|<\|channel\|?>{_THINKING}",
    re.IGNORECASE,
)
_THINKING_ENDS = re.compile(
    rf"[<◁]/{_THINKING}[>▷]|\[/think\]|<\|end_of_thought\|>"
    r"|<\|channel\|>final<\|message\|>|assistantfinal|<channel\|>",
    re.IGNORECASE,
)
_ANSWER_KEY = r"(?:final[_ ]?)?(?:answer|choice)"
_WRAPPED_ANSWER = re.compile(
    r"\\boxed\s?\{((?:[^{}]|\{[^{}]{0,500}+\}){0,500}+)\}"
    rf"|(?:<{_ANSWER_KEY}>|<\|begin_of_box\|>)([^<]{{0,2000}}+)"
    rf"""|["']{_ANSWER_KEY}["']"""
    r"""\s{0,9}:\s{0,9}(?:"([^"]{0,500}+)"|'([^']{0,500}+)')""",
    re.IGNORECASE,
)
_MARKUP = re.compile(
    r"\\[a-zA-Z]+|<(?:b|i|p|em|strong|code|br|end_of_turn)>|</\w{1,30}>|<\|\w{1,30}\|>"
    r"|~~[^~]{1,200}+~~"
)
# These read the output of `mark_options`, where `@2` is the third option.
_OPTION = r"(?:in |on )?(?:the )?@(\d+)"
_MARKED = re.compile(rf"\banswer (?:is )?:[ \n]*+{_OPTION}(?= \.| \n|$)")
_ALONE = re.compile(rf"[ .\n]*+{_OPTION}[ .\n]*+")


def after_thinking(reply: str) -> str:
    """What follows a reasoning model's thinking; nothing, if the thinking never ends."""
    rest = _THINKING_ENDS.split(reply)[-1]
    return "" if _THINKING_STARTS.search(rest) else rest.strip()


def unwrapped(reply: str) -> str:
    """With JSON, answer tags and LaTeX boxes as plain `answer:` lines."""
    with suppress(ValueError, RecursionError):
        data = json.loads(reply[reply.index("{") :].rstrip("`"))
        for key, value in reversed(data.items()) if isinstance(data, dict) else ():
            if re.fullmatch(_ANSWER_KEY, key, re.IGNORECASE):
                reply = ("yes" if value else "no") if isinstance(value, bool) else str(value)
                break
    reply = _WRAPPED_ANSWER.sub(lambda found: f"\nanswer: {''.join(found.groups(''))}\n", reply)
    return _MARKUP.sub(" ", reply)


def marked_answers(text: str) -> set[str]:
    """The numbers of the options that stand alone after an answer mark."""
    return set(_MARKED.findall(text))


def read_final_answer(reply: str, options: Sequence[str]) -> str | None:
    """The option that a reply is, or that it ends by marking as its only answer."""
    reply = after_thinking(reply)
    if reply and reply in options:
        return reply
    text = mark_options(unwrapped(reply), options)
    if len(marked_answers(text)) == 1:
        text = re.split(r"\banswer (?:is )?:", text)[-1]
    found = _ALONE.fullmatch(text)
    return options[int(found[1])] if found else None
