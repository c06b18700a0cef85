"""Running a file of tests with pytest."""

from __future__ import annotations

import os
from collections.abc import Generator
from importlib import import_module
from typing import Any

import pytest

from .recorder import FOLDER, Recorder

_NO_SETTINGS = ".pytest.ini"
_OPTIONS = """
    --assert=plain --capture=sys --tb=no --no-header --no-summary -qq
    -p no:cacheprovider -p no:faulthandler -p no:doctest -p no:junitxml -p no:pastebin
    -o addopts= -o tmp_path_retention_policy=none
"""


def run(recorder: Recorder) -> None:
    recorder.write_the_tests()
    if not (settings := recorder.job["settings"]):
        with open(settings := _NO_SETTINGS, "w") as file:
            file.write("[pytest]\n")
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for name in "PYTEST_ADDOPTS", "PYTEST_PLUGINS":  # a kit would inherit these
        os.environ.pop(name, None)
    places = ["-c", settings, "--rootdir", FOLDER, "--confcutdir", FOLDER]
    places += "--basetemp", os.path.join(FOLDER, ".tmp"), recorder.path
    plugins = [*map(import_module, recorder.job["plugins"]), _Plugin(recorder)]
    pytest.main([*_OPTIONS.split(), *places], plugins)


class _Plugin:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._keys: dict[pytest.Item, str] = {}

    # What stops the whole run

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, Any, None]:
        if failure := (yield).excinfo:
            self._abort(failure[1])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self) -> Generator[None, Any, None]:
        if failure := (yield).excinfo:
            self._abort(failure[1])

    def pytest_exception_interact(self, call: Any) -> None:
        if call.when == "collect":
            self._abort(call.excinfo.value)

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            self._abort(RuntimeError(report.longrepr[2]))

    def pytest_internalerror(self, excinfo: Any) -> None:
        self._abort(excinfo.value)

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        self._abort(excinfo.value)

    def _abort(self, error: BaseException) -> None:
        while type(error).__module__.startswith("_pytest") and error.__cause__:
            error = error.__cause__
        self._recorder.abort(error)

    # The tests

    def pytest_itemcollected(self, item: Any) -> None:
        classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        self._keys[item] = self._recorder.key_for(
            *classes, getattr(item, "originalname", item.name)
        )

    def pytest_collection_finish(self, session: Any) -> None:
        for item in session.items:
            parameters = item.callspec.id if hasattr(item, "callspec") else ""
            self._recorder.describe(self._keys[item], _function_of(item), parameters)
        wanted = (
            i for i in session.items if self._recorder.is_wanted(self._keys[i], _function_of(i))
        )
        items = session.items = list(wanted)
        module = items[0].module if items else None
        classes = filter(None, (getattr(item, "cls", None) for item in items))
        self._recorder.collected([self._keys[item] for item in items], module, classes)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        function = _function_of(item)
        self._recorder.begin(self._keys[item])
        if not (yield).excinfo:
            self._recorder.end(function)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        report, error = (yield).get_result(), call.excinfo.value if call.excinfo else None
        is_meant_to_fail = item.get_closest_marker("xfail") or hasattr(
            _function_of(item), "__unittest_expecting_failure__"
        )
        if isinstance(error, pytest.FixtureLookupError):
            self._recorder.fail(lacking=f"the fixture `{error.argname}`")
        elif report.failed and str(error).startswith("async def functions are not natively"):
            self._recorder.fail(lacking="a plugin for `async def`, such as pytest-asyncio")
        elif report.failed and error is None:
            self._recorder.fail(message=str(report.longrepr))
        elif report.failed:
            self._recorder.fail(error)
        elif report.skipped and not (is_meant_to_fail and hasattr(report, "wasxfail")):
            self._recorder.skip(str(error))

    def pytest_sessionfinish(self) -> None:
        self._recorder.finish()


def _function_of(item: Any) -> object:
    """Return a test's function without instantiating its class."""
    owner = getattr(item, "cls", None) or getattr(item, "module", None)
    return getattr(owner, getattr(item, "originalname", ""), None)
