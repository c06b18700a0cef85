"""Running a lecturer's docstrings with `doctest`, on the names of a student's module."""

from __future__ import annotations

import doctest
from importlib import import_module
from typing import Any

from .recorder import Recorder


def run(recorder: Recorder) -> None:
    job, parser = recorder.job, doctest.DocTestParser()
    runner = _Runner(recorder)
    docstrings = {key: text for key, text in job["docstrings"] if recorder.is_wanted(key)}
    for key in docstrings:
        recorder.describe(key)
    is_text = not job["file"].endswith(".py")  # which imports what it needs
    names = {"__name__": "__main__"} if is_text else vars(import_module(job["modules"][0]))
    recorder.collected(list(docstrings))
    for key, text in docstrings.items():
        test = parser.get_doctest(text, names, key, None, None)
        runner.originals = {id(example): example.source for example in test.examples}
        for number, example in enumerate(test.examples):
            example.source = job["code"][f"{key} {number}"]
        recorder.begin(key)
        if not runner.run(test, out=len).attempted or all(map(_is_skipped, test.examples)):
            recorder.skip("all its examples are skipped")
        recorder.end()


def _is_skipped(example: doctest.Example) -> bool:
    return example.options.get(doctest.SKIP, False)


class _Runner(doctest.DocTestRunner):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__(verbose=False, optionflags=recorder.job["doctest_flags"])
        self._recorder = recorder
        self.originals: dict[int, str] = {}

    def report_failure(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
        self._recorder.fail(
            line=self._typed(example),
            expected=example.want.removesuffix("\n") or "(nothing)",
            observed=got.removesuffix("\n") or "(nothing)",
        )

    def report_unexpected_exception(
        self, out: Any, test: Any, example: doctest.Example, exc_info: Any
    ) -> None:
        self._recorder.fail(exc_info[1], line=self._typed(example))

    def _typed(self, example: doctest.Example) -> str:
        return ">>> " + self.originals[id(example)].rstrip("\n").replace("\n", "\n... ")
