import shutil
from pathlib import Path

import pytest

from tests.compatibility.scripted import proxy
from tests.compatibility.stored import RELEASES


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path, monkeypatch):
    """Works in a copy of what one release stored."""
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "release"))
    return Path()


@pytest.fixture
def served_calls(monkeypatch):
    """The calls that have reached the model `SERVED`."""
    with proxy() as (variables, calls):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield calls
