"""The command line. Each command is a thin module with a `run` function."""

import errno
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path
from runpy import run_path
from typing import Annotated, NoReturn

import typer

from tomworld.cli.groups import flattened
from tomworld.cli.output import note, with_flags
from tomworld.cli.overwrites import guarded
from tomworld.errors import TomworldError, say_once
from tomworld.files import naming

_COMMANDS = {
    "search": "search",
    "diagnose": "diagnose",
    "sample": "sample",
    "ask": "ask",
    "show": "show",
    "stats": "stats",
    "contexts": "contexts",
    "infill": "infill",
    "generate": "generate",
    "export": "export",
    "import": "import_",
    "audit": "audit",
    "eval": "eval",
    "report": "report",
    "quiz": "quiz",
}


def program() -> NoReturn:
    gc.set_threshold(50_000)  # Frequent collections stall the calls in flight.
    stops = [signal.SIGINT]

    def stop(number: int, _: object) -> None:
        """Ends the command as Ctrl-C does, so that it keeps its results and tidies up."""
        stops.append(signal.Signals(number))
        raise KeyboardInterrupt

    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), stop)
    code = main()
    if code == 130:
        # All is saved by now, and Python would wait for other threads, as for a whole download.
        sys.stdout.flush()
        os._exit(128 + stops[-1])
    sys.exit(code)


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit code: 1 for a failure, 2 for bad flags and 130 for Ctrl-C."""
    logger = logging.getLogger("tomworld")
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)
    say_once.cache_clear()
    try:
        arguments = sys.argv[1:] if arguments is None else list(arguments)
        plugins = _run_plugins(arguments)
        return int(_app(plugins)(arguments, prog_name="tomworld", standalone_mode=False) or 0)
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except BrokenPipeError:  # As in `tomworld sample | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except typer.TyperException as error:
        return _fail(error.format_message(), 2)
    except TomworldError as error:
        return _fail(str(error), 1)
    except OSError as error:
        where = error.filename or ("standard output" if error.errno == errno.ENOSPC else None)
        return _fail(f"{where}: {error.strerror}" if where else str(error), 1)


def _run_plugins(arguments: list[str]) -> list[Path]:
    """Before the command line is parsed, because a kind of puzzle brings flags of its own."""
    leading = list(takewhile(lambda word: word not in _COMMANDS, arguments))
    plugins: list[Path] = []
    if "--help" in leading:
        return plugins
    for before, word in zip(["", *leading], leading, strict=False):
        if before == "--plugin" or word.startswith("--plugin="):
            path = Path(word.removeprefix("--plugin="))
            with naming(path):
                run_path(str(path), run_name=path.stem)
            plugins.append(path)
    return plugins


def _app(plugins: list[Path]) -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_start)
    for name, module in _COMMANDS.items():
        command = flattened(import_module(f"tomworld.cli.{module}").run)
        app.command(name)(guarded(command, name, plugins))
    return app


def _start(
    context: typer.Context,
    plugin: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE.py", help="Run this first, for your own kinds, actions or solvers."
        ),
    ] = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Theory-of-mind stories with exact answers, and a search for those that a model gets wrong."""
    if show_version:
        print(version("tomworld"))
    elif context.invoked_subcommand is None:
        print(context.get_help())


def _fail(message: str, code: int) -> int:
    note(f"error: {with_flags(' '.join(message.splitlines()))}")
    return code


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(with_flags(record.getMessage()))
