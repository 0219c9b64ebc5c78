import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from platformdirs import user_cache_path

from tomworld.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

# Converted models are shared with the user, and replies never are.
os.environ.setdefault("TOMWORLD_MODELS_DIR", str(user_cache_path("tomworld") / "models"))


def fail_if_skipped_in_ci(report):
    """CI provides every file, browser and server, so a skip there would hide a broken setup."""
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"CI may skip nothing. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


@pytest.fixture(autouse=True)
def empty_reply_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TOMWORLD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def tomworld(capsys):
    """Runs a command in this process. The result has `code`, `out`, `err` and `json()`."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err, json=lambda: json.loads(out))

    return run


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("TOMWORLD_PUBLIC_DATA")
    if not folder:
        pytest.skip("TOMWORLD_PUBLIC_DATA is not set")
    return Path(folder)
