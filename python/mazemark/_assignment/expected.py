"""The expected files that a lecturer may keep beside a case."""

import ast
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import zip_longest
from pathlib import PurePosixPath

from .._core.answers import Answer
from .._core.source import quiet_compiler
from .._core.texts import without_whitespace
from .._core.verdicts import Test
from .._util.errors import GraderError
from .cases import Case
from .folder import text_of
from .scheme import Scheme


class ExpectedFiles:
    """The expected files of one assignment. A `stem` is a case's path without its suffix."""

    def __init__(self, scheme: Scheme, input_name: str) -> None:
        self._scheme, self._files, self._input = scheme, scheme.files, PurePosixPath(input_name)
        self._text = lru_cache(8)(self._read_text)  # each call in a file reads the same text
        self._beside: dict[str, list[str]] = {}
        for name in scheme.files:
            for sign in ".files/", ".expected.":
                if sign in name:
                    self._beside.setdefault(name.partition(sign)[0], []).append(name)

    def answer(self, case: Case, group: str) -> Answer | None:
        """Return the answer that the expected files give for one group's test, if they give one."""
        groups, stem = self._scheme.tested, case.stem
        if error := (self._text(f"{stem}.error") or "").strip():
            own = "" if groups[group].feed == "command" else f"{self._scheme.module_of(group)}."
            return Answer(error=error.removeprefix(own))
        answering = [name for name in case.groups if not groups[name].raises]
        if group not in answering:
            return None
        names = [f"{stem}.{group}.out", f"{stem}.{group}"]
        if len(answering) == 1:
            names += [f"{stem}.out", f"{stem}.expected"]
        output = self._text(*names)
        if case.place:
            return None if output is None else _of_call(output, case.place, stem)
        # If there are several groups, the files belong to those with no expected output.
        files = dict(self._written(stem)) if len(answering) == 1 or output is None else {}
        return None if output is None and not files else Answer(output or "", files=files)

    def _read_text(self, *names: str) -> str | None:
        return next((text_of(self._files, name) for name in names if name in self._files), None)

    def _written(self, stem: str) -> Iterator[tuple[str, str]]:
        for name in self._beside.get(stem, []):
            inside, text = name.partition(".files/")[2], text_of(self._files, name)
            yield inside or str(self._input.with_suffix(PurePosixPath(name).suffix)), text


def expected_file(scheme: Scheme, test: Test) -> str:
    """Return the text of a test's expected file: its error, its written file or its output."""
    answer = test.answer
    if answer.error:
        module = "" if "." in answer.raised_class else f"{scheme.module_of(test.group)}."
        return f"{module}{answer.error}\n"
    return next(iter(answer.files.values()), answer.output or test.expected)


def disagreements(
    scheme: Scheme, suffixes: Mapping[str, str], cases: list[Case], tests: list[Test]
) -> Iterator[str]:
    """Yield a warning for each expected file, found by `suffixes`, that has a wrong answer."""
    by_case = {(test.case, test.group): test for test in tests}
    for case in cases:
        for group in (group for group in case.groups if group in suffixes):
            if (path := case.stem + suffixes[group]) not in scheme.files:
                continue
            name, theirs = PurePosixPath(path).name, text_of(scheme.files, path).rstrip("\n")
            if not (test := by_case.get((case.name, group))):
                yield f"{name}: the reference gives no such result for this case"
            elif theirs != (ours := expected_file(scheme, test).rstrip("\n")):
                yield f"{name}, {_first_difference(theirs, ours)}"


def _first_difference(theirs: str, ours: str) -> str:
    lines = enumerate(zip_longest(theirs.split("\n"), ours.split("\n")), 1)
    number, (found, wanted) = next(item for item in lines if item[1][0] != item[1][1])
    kind = " (whitespace only)" if without_whitespace(theirs) == without_whitespace(ours) else ""
    return f"line {number}: {found or ''!r}, but the reference has {wanted or ''!r}{kind}"


def _of_call(output: str, number: int, stem: str) -> Answer:
    """Return the answer to call `number`, from a file that has one literal for each call."""
    literals = _literals(output)
    if number > len(literals):
        raise GraderError(
            f"the expected values of {stem} end before call {number}; give one line for each call"
        )
    try:
        with quiet_compiler():
            return Answer.of_value(ast.literal_eval(literals[number - 1]))
    except (SyntaxError, ValueError, TypeError, OverflowError, MemoryError, RecursionError):
        raise GraderError(
            f"the expected value {number} of {stem} is not a Python literal"
        ) from None


@lru_cache(4)
def _literals(output: str) -> list[str]:
    return [line for line in map(str.strip, output.split("\n")) if line]
