"""One self-contained page about runs and sets of stories."""

import os
import sys
from base64 import b64encode
from collections.abc import Iterable
from contextlib import nullcontext
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import orjson

from tomworld.errors import TomworldError
from tomworld.evaluate.runs import Run
from tomworld.files import PathLike, replacing
from tomworld.models.settings import check_at_least
from tomworld.report.contents import Source, contents_of

MAX_BROWSED = 10_000
_SCRIPTS = ("dom", "replay", "charts", "scores", "stage", "story", "browser", "main")


def report(
    sources: Source | Iterable[Source], out: PathLike = "report.html", *, stories: int = MAX_BROWSED
) -> dict[str, Any]:
    """Writes the page for runs, run folders, files of records and data set folders.

    Its figures cover everything, and its browser holds at most `stories` of each source.
    Returns what the page holds, in counts.
    """
    check_at_least("stories", stories, 1)
    given = [sources] if isinstance(sources, str | os.PathLike | Run) else list(sources)
    if not given:
        raise TomworldError("A report needs at least one run or set of stories")
    page, inputs = Path(out).resolve(), [Path(s).resolve() for s in given if not isinstance(s, Run)]
    is_data = page.is_file() and page.suffix.lower() not in (".html", ".htm")
    if page in inputs or (is_data and any(map(page.is_relative_to, inputs))):
        raise TomworldError(f"`out`: {out} is one of the inputs")
    contents = contents_of(given, stories)
    with nullcontext(sys.stdout.buffer) if str(out) == "-" else replacing(out) as file:
        file.write(_page(contents).encode())
        file.flush()
    return {
        "out": str(out),
        "runs": len(contents["runs"]),
        "stories": len(contents["stories"]),
        "questions": sum(len(story["questions"]) for story in contents["stories"]),
        "left_out": contents["left_out"],
    }


def _page(contents: dict[str, Any]) -> str:
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    style = _asset("page.css")
    # With no "<" in it, no story or reply can end its element.
    data = orjson.dumps(contents).decode().replace("<", "\\u003c")
    # The browser itself then refuses any other script, and any use of the network.
    policy = f"default-src 'none'; script-src '{_hash(script)}'; style-src '{_hash(style)}'"
    page = Template(_asset("page.html"))
    return page.substitute(policy=policy, style=style, data=data, script=script)


def _asset(name: str) -> str:
    return (files(__name__) / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
