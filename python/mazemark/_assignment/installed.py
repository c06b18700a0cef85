"""Refusing to run submissions while they could import an installed copy of the model solution."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .._core.runs import Setup
from .._core.source import module_file
from .._sandbox.projects import library_folders
from .._util.errors import GraderError
from .._util.packages import PACKAGES
from .copies import Original
from .scheme import Scheme


def refuse_installed_models(scheme: Scheme, setup: Setup) -> None:
    """Raise `GraderError` if a library that the sandbox lets tests read has the model's code.

    Reading every installed file would be slow, so only those with the model's size, the model's
    name or the name of the students' module are compared.
    """
    if not (setup.confined and scheme.has_model):
        return
    hidden = {*map(str, PACKAGES), *map(os.path.realpath, setup.hidden)}
    installed = [file for folder in library_folders() for file in _modules_in(folder, hidden)]
    for module in map(module_file, scheme.modules):
        if not (path := scheme.model_paths.get(module)):
            continue
        original, size = Original(scheme.files[path]), len(scheme.files[path])
        names = {name.rpartition("/")[2] for name in (module, path)}
        for file in installed:
            with suppress(OSError):  # a test cannot read that file either
                is_likely = file.name in names or file.stat().st_size == size
                if is_likely and original.is_copied_in(Path(file).read_bytes()):
                    raise GraderError(
                        f"{file.path} is a copy of the model {path}, and a submission could import"
                        " it. Uninstall it, or mark in a Python environment that does not have it"
                    )


def _modules_in(folder: str | Path, hidden: set[str]) -> Iterator[os.DirEntry[str]]:
    """Yield the Python files that can be imported from a folder, except the hidden ones."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in () if str(folder) in hidden else entries:
            if entry.name.endswith(".py") and entry.path not in hidden:
                yield entry
            elif entry.name.isidentifier() and entry.is_dir(follow_symlinks=False):
                yield from () if entry.name == "__pycache__" else _modules_in(entry.path, hidden)
