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

# A shell's background job ignores Ctrl-C, and `nohup` a hang-up. So would every process that the
# tests start and then signal. A handler, unlike an ignored or a blocked signal, is not inherited.
signal.signal(signal.SIGINT, signal.default_int_handler)
for number in signal.valid_signals():
    if signal.getsignal(number) is signal.SIG_IGN and number.name not in ("SIGPIPE", "SIGXFSZ"):
        signal.signal(number, lambda *_: None)  # Python itself ignores those two, and resets them
if hasattr(signal, "pthread_sigmask"):
    signal.pthread_sigmask(signal.SIG_SETMASK, [])

# A test with one of these marks is skipped, even in CI, on a system that is not of that kind.
SYSTEMS = {
    "posix": (os.name == "posix", "needs POSIX: its signals, terminals, file system or shell"),
    "linux": (sys.platform == "linux", "needs Linux: its sandbox, limits, file names or /proc"),
}


def pytest_configure(config):
    for name, (_, reason) in SYSTEMS.items():
        config.addinivalue_line("markers", f"{name}: the test {reason}")
    config.addinivalue_line("markers", "no_sandbox: this test of the grader runs on any system")


def pytest_itemcollected(item):
    """Skip a test of another system. The grader's tests use the sandbox unless they say so."""
    if item.path.parent.name == "mazemark" and not item.get_closest_marker("no_sandbox"):
        item.add_marker("linux")
    for name, (is_this_system, reason) in SYSTEMS.items():
        if item.get_closest_marker(name) and not is_this_system:
            item.add_marker(pytest.mark.skip(reason=reason))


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
    if not folder.parent.is_dir():  # a bare clone has no way to get it, even in CI
        pytest.skip("needs the outside data in ../shared/data")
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
        folder = str(tmp_path_factory.mktemp("config"))
        patch.setenv("XDG_CONFIG_HOME", folder)
        if sys.platform != "linux":
            patch.setenv("APPDATA" if sys.platform == "win32" else "HOME", folder)
        yield
