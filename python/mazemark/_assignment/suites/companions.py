"""Finding the lecturer's files that tests need: conftest.py, settings, helpers and data."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from posixpath import join, normpath
from typing import NamedTuple

from ..._core.source import imported_modules, module_file, parse, source_text

_SETTINGS = {
    "pytest.ini": "",
    "pytest.toml": "",
    "pyproject.toml": "[tool.pytest",
    "tox.ini": "[pytest]",
    "setup.cfg": "[tool:pytest]",
}
# These may hold a solution or students' work, so naming a folder or pattern does not provide them.
_NOT_DATA = ".py", ".pyc", ".pyz", ".ipynb", ".zip", ".tar", ".tar.gz", ".tgz"
_PATH = re.compile(r"[^\0\n\\:]{1,200}")


class Shelf(NamedTuple):
    """A source of files that may be provided, either on disk or in a stored assignment."""

    matching: Callable[[str], list[str]]
    """A function that returns the files matching a name, a folder or a pattern."""
    read: Callable[[str], bytes]

    def has(self, name: str) -> bool:
        return name in self.matching(name)


class Companions(NamedTuple):
    """The lecturer's other files that a test file needs."""

    named: frozenset[str]
    """The files that the code imports or names individually, or that pytest loads by itself."""
    swept: frozenset[str]
    """The other files that are in a folder, or match a pattern, that the code names."""
    imports: frozenset[str]
    """The modules that the tests and these files import."""
    settings: str

    @property
    def files(self) -> frozenset[str]:
        return self.named | self.swept

    @property
    def has_conftest(self) -> bool:
        return any(name.rpartition("/")[2] == "conftest.py" for name in self.named)


def companions_of(path: str, codes: Iterable[str], shelf: Shelf, *, is_python: bool) -> Companions:
    """Return the files that the test file at `path` imports or names, directly or indirectly."""
    folders = ["", *accumulate(path.split("/")[:-1], "{}/{}".format)][::-1]
    implicit = [join(folder, "__init__.py") for folder in folders if folder]
    implicit += (join(folder, "conftest.py") for folder in folders)
    named = {name for name in implicit if is_python and shelf.has(name)}
    settings = next(_settings(folders, shelf), "") if is_python else ""
    swept, imports, searched = set[str](), set[str](), list(folders)
    waiting = [(path, code) for code in codes]
    waiting += ((name, source_text(shelf.read(name))) for name in sorted(named))
    for file, code in waiting:  # the list grows during the loop
        folder, exact = file.rpartition("/")[0], set[str]()
        for place in _places(code, {folder, *folders}):
            found = shelf.matching(place)
            exact.update(found if found == [place] else ())
            swept.update(name for name in found if not name.lower().endswith(_NOT_DATA))
            searched += [place] * (bool(found) and found[0].startswith(f"{place}/"))
        modules = imported_modules(code, folder.replace("/", "."))
        imports |= modules
        for module in sorted(modules | set(_plugins_named(code))):
            names = module_file(f"{module}.__init__"), module_file(module)
            paths = (join(place, name) for place in (folder, *searched) for name in names)
            exact.add(next(filter(shelf.has, paths), path))
        for name in sorted(exact - named - {path}):
            if name.endswith(".py"):
                waiting.append((name, source_text(shelf.read(name))))
            named.add(name)
    named |= {settings} - {""}
    return Companions(frozenset(named), frozenset(swept - named), frozenset(imports), settings)


def _settings(folders: list[str], shelf: Shelf) -> Iterator[str]:
    for folder in folders:
        for name, section in _SETTINGS.items():
            if shelf.has(path := join(folder, name)) and section.encode() in shelf.read(path):
                yield path


def _plugins_named(code: str) -> Iterator[str]:
    if listed := re.search(r"pytest_plugins\s*=\s*([\[(][^\])]*|.*)", code):
        yield from re.findall(r"[\w.]+", listed[1])


def _places(code: str, folders: set[str]) -> list[str]:
    """Return each path or pattern in the assignment that a string in the code may refer to."""
    texts = {text for text in strings_in(code) if _PATH.fullmatch(text) and re.search(r"\w", text)}
    places = {normpath(join(folder, text)) for text in texts for folder in folders}
    # A path that starts at the test's own folder is often written as `HERE + "/data.csv"`.
    places |= {normpath(f"./{folder}/{text.lstrip('*')}") for text in texts for folder in folders}
    return sorted(place for place in places if not place.startswith(("/", ".")))


def strings_in(code: str) -> Iterator[str]:
    """Yield the strings in some code. In a template like `case_{n}.txt`, fields become `*`."""
    for node in ast.walk(tree) if (tree := parse(code)) else ():
        if isinstance(node, ast.JoinedStr):
            parts = (part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
            text = "".join(map(str, parts))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            text = node.value
        else:
            continue
        pattern = re.sub(r"(\{\w*\}|%[sd]|\*)+", "*", text)
        if pattern == text or re.search(r"\.\w+$|\w/", pattern):
            yield pattern
