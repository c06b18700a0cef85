import importlib.metadata
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from types import SimpleNamespace

import jinja2
import pytest

from mazemark._assignment.deriving import derived
from mazemark._core.runs import Trial
from mazemark._core.unconfined import UnconfinedRunner
from mazemark._feedback.pages import rendering
from mazemark._sandbox import runners
from mazemark.assignment import load
from submissions import FEW_CASES, marks_table, mazemark, write_tree
from suites import Course


@pytest.fixture(autouse=True, scope="session")
def fewer_derived_inputs():
    """Every `check` and every kit would otherwise have the model answer a thousand."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(derived, "_MOST_INPUTS", 300)
        yield


@pytest.fixture(autouse=True, scope="session")
def templates_compiled_once(tmp_path_factory):
    """Compiling them is most of the cost of a small report."""
    compiled = jinja2.FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    environment = partial(jinja2.Environment, bytecode_cache=compiled)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rendering, "Environment", environment)
        yield


@pytest.fixture(autouse=True, scope="session")
def packages_listed_once():
    """Each export of an autograder would otherwise read the list of every package's files."""
    listed = cache(importlib.metadata.packages_distributions)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(importlib.metadata, "packages_distributions", listed)
        yield


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.fixture
def cases(tmp_path):
    """One invalid and one valid case: three tests."""
    return write_tree(tmp_path / "cases", FEW_CASES)


@pytest.fixture(scope="session")
def assignment(tmp_path_factory):
    """An assignment's folder, as a lecturer gets it for the maze."""
    folder = tmp_path_factory.mktemp("assignment")
    mazemark("init", folder, "--from", "maze")
    return folder


@pytest.fixture
def grading(tmp_path, assignment, cases):
    """The options that mark by that folder and those cases, into `tmp_path / "out"`."""
    return "--out", tmp_path / "out", "--scheme", assignment, "--cases", cases


@pytest.fixture
def graded(tmp_path, grading):
    """Marks a folder or a zip with those options, and returns `marks.csv`."""

    def graded(submissions, *options, status=0):
        graded.run = mazemark("grade", submissions, *grading, *options, status=status)
        return marks_table(tmp_path / "out")

    return graded


@pytest.fixture
def again(tmp_path):
    """Another run into that folder, with only these arguments."""

    def again(*arguments, status=0):
        again.run = mazemark("grade", *arguments, "--out", tmp_path / "out", status=status)
        return marks_table(tmp_path / "out") if (tmp_path / "out").exists() else None

    return again


@pytest.fixture
def refusal(grading):
    """The same, for a grading that must be refused. Returns the message."""

    def refusal(submissions, *options):
        return mazemark("grade", submissions, *grading, *options, status=1).stderr

    return refusal


@pytest.fixture(params=["forked", "fresh", "as on other systems"])
def way(request, monkeypatch):
    """The options of `observe` for each way of running a test."""
    if request.param == "as on other systems":
        monkeypatch.setattr(runners, "_new_runner", UnconfinedRunner)
        runners.stop()
        return {"confined": False}
    return {"fresh": request.param == "fresh"}


@pytest.fixture
def export(tmp_path, graded):
    def export(files, target, *options, worksheet=None, grading=(), status=0):
        graded(write_tree(tmp_path / "in", files), *grading)
        if worksheet:
            options += "--worksheet", write_tree(tmp_path, {"w.csv": worksheet}) / "w.csv"
        arguments = "export", tmp_path / "out", "--to", target, "--out", tmp_path / "export"
        export.stderr = mazemark(*arguments, *options, status=status).stderr
        return tmp_path / "export"

    return export


@pytest.fixture
def observe(assignment):
    """Runs the source of a `maze.py` on one test of the maze scheme."""

    def observe(source, *, group="report", fresh=False, confined=True, hidden=(), **limits):
        setup = load(assignment).setup(confined=confined, hidden=hidden)
        setup = replace(setup, limits=replace(setup.limits, **limits))
        with runners.hosted(setup, {"maze.py": source.encode()}) as run:
            return run(Trial(group, "00\n00\n"), setup.limits.seconds, fresh=fresh)

    yield observe
    runners.stop()


@pytest.fixture
def cluster(tmp_path):
    """A Dask scheduler and two workers, on the loopback and in a folder of their own."""
    from distributed import Client

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    (tmp_path / "far").mkdir()
    with ExitStack() as stack:

        def start(*words, cwd=tmp_path / "far", **options):
            command = [sys.executable, "-P", *words]
            process = stack.enter_context(subprocess.Popen(command, cwd=cwd, **options))
            stack.callback(process.kill)
            return process

        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        scheduler = start("-m", "dask", "scheduler", "--port", str(port), *local)
        workers = [
            start("-m", "dask", "worker", address, "--nthreads", "1", "--no-nanny", *local)
            for _ in range(2)
        ]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers, start=start)


@pytest.fixture(scope="module")
def browser(need):
    from playwright.sync_api import sync_playwright

    program = need(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert problems == []


@pytest.fixture(scope="session")
def python_3_9(need):
    """The oldest Python on which a kit runs."""
    program = shutil.which("python3.9")
    runs = program and not subprocess.run([program, "-V"], capture_output=True).returncode
    return need(runs and program, "python3.9")


@pytest.fixture
def mark(tmp_path):
    """Marks sources by an assignment's files. Returns each one's mark and flags."""

    def mark(files, *options, status=0, **sources):
        write_tree(tmp_path / "in", {f"{name}.py": text for name, text in sources.items()})
        scheme = "--scheme", write_tree(tmp_path / "quiz", files)
        arguments = tmp_path / "in", "--out", tmp_path / "out", *scheme, *options
        mark.run = mazemark("grade", *arguments, status=status)
        table = {} if status else marks_table(tmp_path / "out")
        return {name: f"{row['mark']} {row['flags']}".strip() for name, row in table.items()}

    return mark
