import runpy
from pathlib import Path

import pytest

from tomworld.puzzles import DOMAINS

TOY = Path(__file__).parents[2] / "examples/shell_game.py"


@pytest.fixture
def shells():
    """The toy kind, registered from outside the package for the length of one test."""
    runpy.run_path(str(TOY), run_name=TOY.stem)
    yield DOMAINS["shells"]
    del DOMAINS["shells"]
