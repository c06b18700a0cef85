"""Running a file of tests with `unittest`."""

from __future__ import annotations

import os
import sys
import unittest
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from .recorder import FOLDER, Recorder


def run(recorder: Recorder) -> None:
    recorder.write_the_tests()
    folder, name = os.path.split(recorder.path.removesuffix(".py"))
    while folder != FOLDER and os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(0, folder)
    module, loader = import_module(name), unittest.TestLoader()
    suite = loader.loadTestsFromModule(module)
    if loader.errors:
        raise ImportError(str(loader.errors[0]).strip().rpartition("\n")[2])
    tests = {}
    for test in _flattened(suite):
        key = recorder.key_for(type(test).__name__, test._testMethodName)
        recorder.describe(key, _function_of(test))
        if recorder.is_wanted(key, _function_of(test)):
            tests[key] = test
    result = _Result(recorder, tests)
    recorder.collected(list(tests), module, map(type, tests.values()))
    unittest.TestSuite(tests.values()).run(result)


def _flattened(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from _flattened(test) if isinstance(test, unittest.TestSuite) else [test]


def _function_of(test: unittest.TestCase) -> object:
    return getattr(test, test._testMethodName, None)


class _Result(unittest.TestResult):
    def __init__(self, recorder: Recorder, tests: dict[str, unittest.TestCase]) -> None:
        super().__init__()
        self._recorder, self._waiting = recorder, list(tests.items())
        self._has_outcome = False

    def startTest(self, test: unittest.TestCase) -> None:
        self._recorder.begin(self._waiting.pop(0)[0])
        self._has_outcome = False

    def stopTest(self, test: unittest.TestCase) -> None:
        if not self._has_outcome:  # as when the code raises `KeyboardInterrupt`
            self._recorder.finish()
        self._recorder.end(_function_of(test))

    def addSuccess(self, test: unittest.TestCase) -> None:
        self._has_outcome = True

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        for _ in self._affected(test):
            self._recorder.fail(err[1])

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        for _ in self._affected(test):
            self._recorder.skip(reason)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self._has_outcome = True

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        for _ in self._affected(test):
            self._recorder.fail(message="This test is expected to fail, but it passed.")

    def _affected(self, test: Any) -> Iterator[None]:
        """Yield once for the running test, or for each that a failed set-up keeps from running."""
        if isinstance(test, unittest.TestCase):
            self._has_outcome = True
            yield
            return
        stage = test.description.partition(" ")[0]
        kind = type(self._waiting[0][1]) if self._waiting else None
        while self._waiting and (
            stage == "setUpModule" or (stage == "setUpClass" and type(self._waiting[0][1]) is kind)
        ):
            self.startTest(kept_back := self._waiting[0][1])
            self._has_outcome = True
            yield
            self.stopTest(kept_back)
