"""Read a submission's code as a bag of features, each tied to its statement.

A statement has a feature for its shape, and for each larger expression in it. It has one for its
shape under the nearest `if`, and one for its shape with that of the first assignment to each
variable that it reads. None depends on what stands next to it, so the statements can be reordered,
and junk can be put between them, and all the features are still there.
"""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.runs import Files
from .._core.source import source_text
from .._intake.names import is_python
from .._util.errors import GraderError
from .constants import named_constants
from .inlining import Formula, formulas, with_conditions_inlined
from .junk import junk_among
from .shapes import Shape, Shaper
from .statements import (
    FUNCTIONS,
    LOOPS,
    Statement,
    TooDeepError,
    parsed_statements,
    salvaged_statements,
)

LARGEST_FILE = 512 << 10
_LARGEST_PROGRAM = 1 << 20
_SHORTEST_PASSAGE, _LONGEST_PASSAGE = 8, 25  # statements
_FULL_SIZE = 12  # nodes; a smaller feature is likelier to be shared by chance, and weighs less
_LEAST_DEFINITION = 5  # nodes
_SCOPES = *FUNCTIONS, ast.ClassDef

STEP = np.dtype([("shape", "i8"), ("file", "i2"), ("first", "i4"), ("last", "i4")])
"""The record of a step, which is a statement that does something: its shape, file and lines."""
FEATURE = np.dtype([("hash", "i8"), ("size", "f4"), ("step", "i4"), ("passage", "i4")])
"""The record of a feature.

`size` is at most 1. A passage is a function, a few short functions, or a part of a long one.
"""


class ParsedProgram(NamedTuple):
    files: Files
    """The files that are compared, without those that were skipped."""
    steps: NDArray[np.void]
    features: NDArray[np.void]


def lines_of(content: bytes) -> list[str]:
    return source_text(content).removesuffix("\n").split("\n")


def read_program(
    files: Files, note: Callable[[str], object], *, is_starter: bool = False
) -> ParsedProgram:
    """Read the files, and report to `note` each one that is skipped or does not parse.

    Dead code is kept in starter code, since what is unused there is for the students' code to use.
    """
    parsed, room = dict[str, _Parsed](), _LARGEST_PROGRAM
    for name in filter(is_python, files):
        if files[name] not in (files[other] for other in parsed):
            with _skipping_on_error(name, note):
                parsed[name] = _parsed(files[name], room)
                room -= len(files[name])
    # Look in all the files, since code can be moved away from its constants.
    everything = [each for file in parsed.values() for each in file.statements]
    reader, taken = _Reader(named_constants(everything), formulas(everything)), Files()
    for name, (statements, is_whole) in parsed.items():
        with _skipping_on_error(name, note):
            reader.add(statements, len(taken), drop_junk=is_whole and not is_starter)
            taken[name] = files[name]
            if not is_whole:
                note(f"{name} does not parse, so it is compared line by line")
    features = np.array(reader.features, FEATURE)
    features["size"] = np.minimum(features["size"] / _FULL_SIZE, 1)
    return ParsedProgram(taken, np.array(reader.steps, STEP), features)


class _Parsed(NamedTuple):
    statements: list[Statement]
    is_whole: bool


def _parsed(content: bytes, room: int) -> _Parsed:
    if len(content) > LARGEST_FILE:
        raise GraderError(f"it has more than {LARGEST_FILE >> 10} KiB")
    if len(content) > room:
        raise GraderError(f"the code has more than {_LARGEST_PROGRAM >> 20} MiB in all")
    if (statements := parsed_statements(content)) is not None:
        return _Parsed(statements, is_whole=True)
    if statements := salvaged_statements(lines_of(content)):
        return _Parsed(statements, is_whole=False)
    raise GraderError("no line of it is Python in UTF-8")


@contextmanager
def _skipping_on_error(name: str, note: Callable[[str], object]) -> Iterator[None]:
    try:
        yield
    except GraderError as error:
        note(f"{name} is skipped: {error}")


class _Context(NamedTuple):
    """The context that the statements of one block share."""

    definitions: dict[str, Shape]
    """The shape of the first assignment to each of the function's variables."""
    condition: Shape | None = None
    loops: int = 0


class _Reader:
    def __init__(self, constants: dict[str, object], formulas: dict[str, Formula]) -> None:
        self._constants, self._formulas = constants, formulas
        self.steps: list[tuple[int, int, int, int]] = []
        self.features: list[tuple[int, int, int, int]] = []
        self._passage, self._passage_start = 0, 0

    def add(self, statements: list[Statement], file: int, *, drop_junk: bool) -> None:
        """Add all of a file's statements, or none. `drop_junk` needs a file that parses."""
        statements = list(with_conditions_inlined(statements))
        shapers = [Shaper(self._constants, self._formulas) for _ in statements]
        try:
            shapes = list(map(Shaper.statement, shapers, (node for node, *_ in statements)))
        except RecursionError:
            raise TooDeepError from None
        junk = junk_among(statements, shapers) if drop_junk else set()
        contexts: dict[int | None, _Context] = {None: _Context({})}
        last_scope = None
        for index, (node, first, last, parent) in enumerate(statements):
            context, shape = contexts[parent], shapes[index]
            if isinstance(node, _SCOPES):
                contexts[index] = _Context({})
            elif isinstance(node, LOOPS):
                contexts[index] = context._replace(loops=context.loops + 1)
            elif isinstance(node, ast.If):
                contexts[index] = context._replace(condition=shape)
            else:
                contexts[index] = context
            if not shape or index in junk:
                continue
            is_new_scope = context.definitions is not last_scope
            most = _SHORTEST_PASSAGE if is_new_scope else _LONGEST_PASSAGE
            if len(self.steps) - self._passage_start >= most:
                self._passage, self._passage_start = self._passage + 1, len(self.steps)
            last_scope = context.definitions
            # A `for` is not tied to its context, since a rewrite as `while` would break the ties.
            ties = _Context({}) if isinstance(node, ast.For) else context
            self._add_features(shape, shapers[index], ties)
            self.steps.append((shape[0], file, first, last))
            if isinstance(node, ast.Assign) and shape[1] >= _LEAST_DEFINITION:
                for name in shapers[index].bound:
                    context.definitions.setdefault(name, shape)

    def _add_features(self, shape: Shape, shaper: Shaper, context: _Context) -> None:
        definitions, condition, loops = context
        found = {shape, *shaper.parts}
        if condition:
            found.add((hash((shape, condition, loops)), shape[1] + condition[1]))
        for name in shaper.read:
            if definition := definitions.get(name):
                found.add((hash((definition, shape)), shape[1] + definition[1]))
        step, passage = len(self.steps), self._passage
        self.features += [(digest, size, step, passage) for digest, size in found]
