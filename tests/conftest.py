"""Fixtures for both back ends, and for what the tests need from outside the project."""

import importlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would each process that the tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def need():
    """`need(found, what)` returns what was found. Without it a test skips, or fails in CI."""

    def need(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return found

    return need


@pytest.fixture(scope="session")
def shared_data(need):
    folder = Path(__file__).parents[2] / "shared" / "data"
    need(folder.is_dir(), "the outside data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def pdflatex(need):
    """`pdflatex(tex)` compiles a file in its own folder and returns the PDF's path."""
    program = need(shutil.which("pdflatex"), "pdflatex")

    def compile_(tex):
        command = [program, "-interaction=nonstopmode", "-halt-on-error", tex.name]
        run = subprocess.run(command, cwd=tex.parent, capture_output=True, text=True, timeout=120)
        assert run.returncode == 0, run.stdout
        return tex.with_suffix(".pdf")

    return compile_


@pytest.fixture(params=["native", "python"])
def backend(request, monkeypatch):
    """Runs a test on each back end, child processes included. A missing extension fails it."""
    core = importlib.import_module("maze._core" if request.param == "native" else "maze._twin")
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "maze" and "core" in vars(module):
            monkeypatch.setattr(module, "core", core)
    monkeypatch.setenv("MAZE_BACKEND", request.param)
    return request.param


@pytest.fixture(autouse=True)
def _no_settings_of_the_user(monkeypatch):
    for name in ("MAZE_QUIET", "NO_COLOR", "FORCE_COLOR", "MOODLE_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session", autouse=True)
def _nothing_trusted_by_the_user(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield
