"""The titles of a suite's tests, as students see them."""

import ast
import re
from collections import Counter
from collections.abc import Sequence

from ..._core.source import parse
from ..._core.suites.plans import Collected
from .files import SuiteFile

_LONGEST = 200


def titles_of(file: SuiteFile, tests: Sequence[Collected], public: set[str]) -> list[str]:
    """Return a title for each test. Parameters are test data, so only public titles show them."""
    if file.kind == "doctest":
        return [_of_a_docstring(test.key, file.code_of(test.key)) for test in tests]
    if file.kind == "nbgrader":
        cells = {key: parse(code) for key, code in file.public_sources(()).items()}
        texts = {key: tree and ast.get_docstring(tree) for key, tree in cells.items()}
        tests = [test._replace(docstring=texts[test.key] or "") for test in tests]
    bare = {test.name: _title(test) for test in tests}
    namesakes, cases = Counter(bare.values()), Counter(test.name for test in tests)
    titles = []
    for test in tests:
        title, *classes = bare[test.name], *test.name.split("::")[:-1]
        if classes and namesakes[title] > 1 and not test.docstring:
            title = f"{in_words(classes[-1])}: {title[:1].lower()}{title[1:]}"
        if test.key in public and test.parameters and "StandIn" not in test.parameters:
            title += f" [{test.parameters[:_LONGEST]}]"
        elif cases[test.name] > 1:
            title += f", case {test.key.rpartition(' ')[2]}"
        titles.append(title)
    return titles


def _of_a_docstring(name: str, docstring: str) -> str:
    summary = docstring.partition("\n")[0].strip()[:_LONGEST]
    return name if summary.startswith(">>>") else f"{name}: {summary}"


def _title(test: Collected) -> str:
    first_line = test.docstring.strip().partition("\n")[0].strip()
    return first_line[:_LONGEST] or in_words(test.name.rpartition("::")[2])


def in_words(name: str) -> str:
    """Turn `test_opens_account` or `TestOpensAccount` into `Opens account`."""
    words = re.sub(r"(?<=[a-z0-9])[A-Z](?=[a-z])", lambda match: f" {match[0].lower()}", name)
    words = " ".join(words.replace("_", " ").split())
    words = re.sub(r"(?i)^tests? (?=\d*[^\d])| tests?( case)?$", "", words)
    return words[:1].upper() + words[1:]
