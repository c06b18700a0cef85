"""A folder, a zip or a file for each student: `ID/maze.py`, `ID.zip` or `ID.py`."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from ..._core import notebooks
from ..._intake import names
from ..._intake.modules import Modules, base_name, is_one_of_several
from ..._intake.tree import Item
from ..._intake.upload import Student, Upload
from ..system import System

_MARKERS_FILES = (".csv", ".json", ".log", ".md", ".sh", ".toml", ".tsv", ".xlsx", ".yml")


class Plain(System):
    name = "plain"

    def uploads(self, items: list[Item], modules: Modules) -> Iterator[Upload]:
        # If every item looks like a stray file, such as a lone `solution.py`, use them anyway.
        found = _without_strays(items, modules) or [item for item in items if item.has_work]
        has_a_module = any(is_one_of_several(item.stem, modules) for item in found)
        is_one_hand_in = has_a_module and all(names.is_generic(i.stem, modules) for i in found)
        return _uploads([] if is_one_hand_in else found, modules)


def _uploads(items: list[Item], modules: Modules) -> Iterator[Upload]:
    tutorials = defaultdict(set)
    for item in items:
        tutorials[item.stem].add(item.parts[:-1])
    for item in items:
        name = item.stem
        if len(tutorials[name]) > 1:
            name = " ".join([*_distinct(item.parts[:-1], tutorials[name]), name])
        suffix = PurePosixPath(item.name).suffix.lower()
        is_the_module = len(modules) == 1 and suffix in (".py", notebooks.SUFFIX)
        file_name = base_name(modules[0]) + suffix if is_the_module else item.name
        yield Upload(Student(name), [item], item.contents(file_name))


def dropped_in(items: list[Item], modules: Modules) -> Iterator[Upload]:
    """Find students' work among the items of a download that the system did not name."""
    work = [item for item in items if item.has_work and not names.is_generic(item.stem, modules)]
    return _uploads([i for i in work if i.is_folder or not is_script(i, modules)], modules)


def _without_strays(items: list[Item], modules: Modules) -> list[Item]:
    """Return the items that are students' work, without the marker's own files."""
    items = [
        item
        for item in items
        if not names.is_tool(item.stem, modules) or (item.is_folder and item.modules_held(modules))
    ]
    folders = [item for item in items if item.is_folder]
    are_numbered = bool(folders) and all(names.has_digit(folder.name) for folder in folders)

    def could_be_a_student(file: Item) -> bool:
        is_odd_one_out = are_numbered and is_script(file, modules)
        return not is_odd_one_out and not names.is_generic(file.stem, modules)

    files = [item for item in items if not item.is_folder]
    work = [file for file in files if file.has_work]
    own = list(filter(could_be_a_student, work))
    if folders and len(own) <= len(folders):
        work = own
    if folders and not work:
        return folders
    # Where students hand in single files, a file of another type is a student's too.
    others = [
        file
        for file in files
        if not file.has_work and not names.is_generic(file.stem, modules)
        if not file.name.lower().endswith(_MARKERS_FILES)
    ]
    return folders + work + others


def is_script(file: Item, modules: Modules) -> bool:
    """Return whether a Python file has neither a digit in its name nor a class such as `Maze`."""
    if not names.is_python(file.name) or names.has_digit(file.stem):
        return False
    nodes = file.entries[0].syntax_nodes()
    classes = (node.name.lower() for node in nodes if isinstance(node, ast.ClassDef))
    return not any(base_name(module).lower() in name for name in classes for module in modules)


def _distinct(path: tuple[str, ...], paths: set[tuple[str, ...]]) -> list[str]:
    """Return the parts of `path` that not all the paths have."""
    return [part for at, part in enumerate(path) if any(p[at : at + 1] != (part,) for p in paths)]
