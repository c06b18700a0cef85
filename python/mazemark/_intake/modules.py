"""Recognising the files of an assignment's modules by their paths."""

import re

from .._core import notebooks

Modules = tuple[str, ...]
"""The dotted names of the modules that students hand in, the main one first."""


def base_name(module: str) -> str:
    return module.rpartition(".")[2]


def module_at(path: tuple[str, ...], modules: Modules) -> str | None:
    """Return the module that a file holds, or `None` if it matches no module or several.

    Some downloads have no folders, so `circle.py` in any folder counts as `shapes.circle`.
    """
    named = [module for module in modules if _is_file_of(path[-1], base_name(module))]
    if placed := [module for module in named if is_in_package(path, module)]:
        return max(placed, key=len)
    return named[0] if len(named) == 1 else None


def is_in_package(path: tuple[str, ...], module: str) -> bool:
    """Return whether a file lies in the folders that the module's dotted name calls for."""
    *packages, _ = module.split(".")
    return list(path[-1 - len(packages) : -1]) == packages


def import_root(path: tuple[str, ...], module: str) -> tuple[str, ...]:
    """Return the folder that the module's file would be imported from."""
    return path[: -1 - module.count(".")] if is_in_package(path, module) else path[:-1]


def is_one_of_several(name: str, modules: Modules) -> bool:
    """Return whether `name` is that of a module or a package, in an assignment with several."""
    parts = ".".join(modules).split(".")
    return len(parts) > 1 and any(_is_file_of(f"{name}.py", part) for part in parts)


def _is_file_of(file_name: str, name: str) -> bool:
    """Return whether the file is `name.py`, a copy of it such as `Name (1).py`, or its notebook."""
    if notebooks.is_notebook(file_name):
        stem = file_name[: -len(notebooks.SUFFIX)]
        stems = stem, re.sub(r"( ?\(\d+\)|-\d+|-Copy\d+)$", "", stem)
        return any(notebooks.module_name(each).lower() == name.lower() for each in stems)
    rest = file_name.lower().removeprefix(name.lower())
    return rest != file_name.lower() and bool(re.fullmatch(r"( ?\(\d+\)|-\d+)?\.py", rest))
