"""Refuse to run tests while a project on Python's path holds files that they must not read.

A test may read every folder that it can import from. Hiding only the assignment's folder is not
enough, because its project has copies in `.git`, `build` and the like. Hiding the whole project
would fail correct code that imports from it.
"""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from itertools import filterfalse, product
from pathlib import Path

from .._core.runs import Setup
from .._util.errors import GraderError
from .._util.packages import PACKAGES

_PRINT_THE_PATH = (
    "import os, sys; sys.stdout.buffer.write(os.fsencode('\\0'.join(['', *sys.path])))"
)


def require_apart(setup: Setup) -> None:
    """Raise `GraderError` before any test starts, if a project on a test's path exposes secrets."""
    if setup.confined:
        refuse_overlap(_path_of_a_test(), setup.hidden)


def library_folders() -> list[Path]:
    """Return the folders that a test can import from, except the standard library's."""
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    return sorted({Path(entry).resolve() for entry in _path_of_a_test()} - {standard})


def _path_of_a_test() -> list[str]:
    # This process's own path has more than a test's, such as the folders of `PYTHONPATH`.
    command = [sys.executable, "-E", "-P", "-c", _PRINT_THE_PATH]
    printed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    return os.fsdecode(printed).split("\0")[1:]


def refuse_overlap(path: Iterable[str], hidden: Iterable[str]) -> None:
    """Raise `GraderError` if a project on `path` holds a hidden place, or lies inside one."""
    entries = (Path(entry).resolve() for entry in path if os.path.exists(entry))
    secrets = [Path(name).resolve() for name in hidden]
    for project, secret in product(filterfalse(_is_installed, entries), secrets):
        if secret.is_relative_to(project) or project.is_relative_to(secret):
            raise GraderError(
                f"{project} is on Python's path, as a project that is installed in editable mode"
                f" is, so a submission could read what is in {secret}. Install that project without"
                " `-e`, or keep the assignment, the submissions and the results apart from it"
            )


def _is_installed(entry: Path) -> bool:
    """Return whether a path entry is part of the Python installation, or holds this package."""
    own = Path(sysconfig.get_path("stdlib")).resolve(), PACKAGES[0].parent
    return entry in own or not {"lib-dynload", "site-packages", "dist-packages"}.isdisjoint(
        entry.parts
    )
