"""The expected files that a lecturer may keep beside a case."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath

from .._core.comparing import Answer
from .._core.inside.values import describe
from .._core.source import quiet_compiler
from .._util.errors import GraderError
from .folder import text_of
from .folder_cases import FolderCase
from .scheme import FolderScheme


class Expected:
    """Those of one assignment. A `stem` is a case's path without its suffix."""

    def __init__(self, scheme: FolderScheme, input_name: str) -> None:
        self._scheme, self._files, self._input = scheme, scheme.files, PurePosixPath(input_name)
        self._text = lru_cache(8)(self._text_anew)  # all the calls of a file ask for the same
        self._beside: dict[str, list[str]] = {}
        for name in scheme.files:
            for sign in ".files/", ".expected.":
                if sign in name:
                    self._beside.setdefault(name.partition(sign)[0], []).append(name)

    def answer(self, case: FolderCase, group: str) -> Answer | None:
        """What the files say of one group's test, if there are any."""
        groups, stem = self._scheme.tested, case.stem
        if error := (self._text(f"{stem}.error") or "").strip():
            is_whole = groups[group].feed == "command"
            return Answer(
                error=error if is_whole else error.removeprefix(f"{self._scheme.module}.")
            )
        answering = [name for name in case.groups if not groups[name].raises]
        if group not in answering:
            return None
        names = [f"{stem}.{group}.out", f"{stem}.{group}"]
        if len(answering) == 1:
            names += [f"{stem}.out", f"{stem}.expected"]
        output = self._text(*names)
        if case.call:
            return None if output is None else _of_call(output, case.call, stem)
        # Of several groups, those with no expected output write the files.
        files = dict(self._written(stem)) if len(answering) == 1 or output is None else {}
        return None if output is None and not files else Answer(output or "", files=files)

    def _text_anew(self, *names: str) -> str | None:
        return next((text_of(self._files, name) for name in names if name in self._files), None)

    def _written(self, stem: str) -> Iterator[tuple[str, str]]:
        for name in self._beside.get(stem, []):
            inside, text = name.partition(".files/")[2], text_of(self._files, name)
            yield inside or str(self._input.with_suffix(PurePosixPath(name).suffix)), text


def _of_call(output: str, number: int, stem: str) -> Answer:
    """From a file with one literal for each call, of which this is the `number`th."""
    literals = _literals(output)
    if number > len(literals):
        raise GraderError(f"the expected values of {stem} end before call {number}")
    try:
        with quiet_compiler():
            value = ast.literal_eval(literals[number - 1])
    except (SyntaxError, ValueError, TypeError, OverflowError, MemoryError, RecursionError):
        raise GraderError(f"the expected value {number} of {stem} is no Python literal") from None
    return Answer(value=describe(value))


@lru_cache(4)
def _literals(output: str) -> list[str]:
    return [line for line in map(str.strip, output.split("\n")) if line]
