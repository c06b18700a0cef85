"""Writing the files that an audit adds, and reading back their commented-out cases."""

import ast
import re
from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import NamedTuple

from mazemark_common.text import for_terminal

from .._assignment.feeds import SuiteFeed
from .._core.answers import ORDER, VALUE
from .._core.source import parse, words_in
from .._core.verdicts import Test
from .literals import literal_of

_HEADING = '# From `mazemark audit`. To turn on a case that is commented out, delete its "# ".\n'
_DOUBTFUL_HEADING = """\
These inputs are from `mazemark audit`, and no group takes this file. To turn one on, save its
lines, without "| ", as a case. While it stands here, it is not proposed again.
"""
_DOUBTFUL_CASE = re.compile(r"(?m)^Group (.+?): .*\n((?:\|.*\n)*)")
_LONGEST_ANSWER = 200
_TOLERANCE = 1e-6  # pytest's own
_DECORATORS = "from gradescope_utils.autograder_utils.decorators import visibility, weight"
_WEIGHING = """

for name, test in vars(TestAudit).items():
    if name.startswith("test"):
        weight({})(visibility("hidden")(test))
"""


class NewCase(NamedTuple):
    text: str
    test: Test
    doubt: str
    """The reason to doubt the case. If there is one, the case is written commented out."""


def file_of_calls(cases: Sequence[NewCase]) -> str:
    lines = (
        f"\n# {_with_answer(doubt, test)}\n# {text}\n" if doubt else f"{text}\n"
        for text, test, doubt in cases
    )
    return _HEADING + "".join(lines)


def file_of_doubts(cases: Sequence[NewCase]) -> str:
    """Return a file for inputs that are whole files, and so cannot be commented out."""
    return _DOUBTFUL_HEADING + "".join(
        f"\nGroup {test.group}: {_with_answer(doubt, test)}\n"
        + "".join(f"| {line}\n" for line in text.removesuffix("\n").split("\n") if text)
        for text, test, doubt in cases
    )


def _with_answer(doubt: str, test: Test) -> str:
    """Return one line with the doubt and the answer, for the lecturer to decide on."""
    answer = shorten(test.expected.replace("\n", " / "), _LONGEST_ANSWER)
    return for_terminal(f"{doubt} The answer would be: {answer}")


def doubts_in(text: str) -> Iterator[tuple[str, str]]:
    """Yield the group and the input of each case in a file that `file_of_doubts` made."""
    for group, lines in _DOUBTFUL_CASE.findall(text + "\n"):
        yield group, re.sub(r"(?m)^\| ?", "", lines)


def file_of_tests(cases: Sequence[NewCase], feed: SuiteFeed, weight: str) -> str:
    """Return a test file for both unittest and pytest. Raise `ValueError` if that is impossible."""
    sources = (code for file in feed.files.values() for code in file.sources.values())
    words, methods, code = {word for source in sources for word in words_in(source)}, [], []
    for number, (text, test, doubt) in enumerate(cases, 1):
        name = f"def test_{feed.topic(text).function or 'case'}_{number}(self):"
        code += (statements := _statements(test))
        if doubt:
            methods.append(f"    # {for_terminal(doubt)}\n    # {name} {'; '.join(statements)}\n")
        else:
            methods.append("\n        ".join([f"    {name}", *statements]) + "\n")
    imports, ending = _imports(ast.parse("\n".join(code)), feed), ""
    # Without the decorators, the tests would be public and worth nothing.
    if {"gradescope_utils", "weight"} <= words:
        imports, ending = [*imports, _DECORATORS], _WEIGHING.format(weight)
    head = _HEADING + "\n".join(imports) + "\n\n\nclass TestAudit(unittest.TestCase):\n"
    return head + "\n".join(methods) + ending


def _statements(test: Test) -> list[str]:
    """Return a case's statements, the last as an assertion."""
    answer, tolerance = test.answer, test.rules.tolerance or _TOLERANCE
    end = answer.statement + 1 if answer.error and answer.statement is not None else None
    *before, last = ast.parse(test.trial.input).body[:end]
    value = literal_of(answer.value, lambda x: f"approx({x!r}, {tolerance}, {tolerance})")
    has_a_value = value and test.rules.channels == (VALUE,)
    if not (isinstance(last, ast.Expr) and (answer.error or has_a_value)):
        raise ValueError("its answer cannot be written as a plain value")
    call, error = ast.unparse(last.value), answer.raised_class.rpartition(".")[2]
    if answer.error:
        check = f"assertRaises({error}, lambda: {call})"
    elif ORDER in test.rules.ignore and value.startswith(("[", "(")):
        check = f"assertCountEqual({call}, {value})"
    else:
        check = f"assertEqual({call}, {value})"
    return [*map(ast.unparse, before), f"self.{check}"]


def _imports(tree: ast.Module, feed: SuiteFeed) -> list[str]:
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    borrowed, others = feed.namespace.borrowing(tree)
    lines = re.findall(r"(?m)^try: (import \w+$|import .* as .*|from .*)", others)
    lines += ["from pytest import approx"] * ("approx" in names)
    own = ", ".join(sorted(names.intersection(borrowed)))
    return ["import unittest", *lines, *[f"from {feed.module} import {own}"] * bool(own)]


def calls_in_comments(text: str) -> Iterator[str]:
    """Yield each comment that is code, turning a test's assertion back into a plain call."""
    for comment in re.findall(r"(?m)^[ \t]*#[ \t]*(.*\(.*)$", text):
        match (parse(comment) or ast.Module([], [])).body:
            case [ast.FunctionDef(body=[*before, ast.Expr(ast.Call(args=[first, second]))])]:
                last = second.body if isinstance(second, ast.Lambda) else first
                yield "; ".join(map(ast.unparse, [*before, last]))
            case [_, *_] as statements:
                yield "; ".join(map(ast.unparse, statements))
