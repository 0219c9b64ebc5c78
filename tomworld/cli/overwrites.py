"""What `--out` may name. The rules are the same for every command."""

from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

from tomworld.errors import TomworldError
from tomworld.files import is_same_file

_REWRITE_IN_PLACE = ("ask", "infill")
"""They check for themselves that their file of stories loses nothing."""
_WRITE_A_FOLDER = ("eval", "generate")


def guarded(command: Callable[..., Any], name: str, plugins: list[Path]) -> Callable[..., Any]:
    @wraps(command)
    def run(**given: Any) -> Any:
        if str(out := given.get("out")) == "-" and name in _WRITE_A_FOLDER:
            raise TomworldError(
                f"--out -: {name} writes a folder, which standard output cannot hold"
            )
        for flag, path in [*_inputs(given), *(("plugin", plugin) for plugin in plugins)]:
            is_rewritten = name in _REWRITE_IN_PLACE and flag == "file" and path.is_file()
            if out and out.is_file() and not is_rewritten and _is_among(out, path):
                raise TomworldError(f"--out would replace {out}, which is one of the inputs")
        return command(**given)

    return run


def _inputs(given: dict[str, Any]) -> Iterator[tuple[str, Path]]:
    for flag, value in given.items():
        values = value if isinstance(value, list) else [value]
        if flag == "evidence" and value:  # A domain's options are plain values, even a path.
            values = [Path(value)]
        yield from ((flag, path) for path in values if isinstance(path, Path) and flag != "out")


def _is_among(out: Path, source: Path) -> bool:
    """A page that was written into a run's folder is no part of the run."""
    is_inside = out.resolve().is_relative_to(source.resolve()) and out.suffix != ".html"
    return is_inside or is_same_file(out, source)
