"""What a kit holds. It is read only by the code that was packed with it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple
from zipfile import ZipFile

from .._core.comparing import Answer, KitAnswer

CONTENTS, HOST = "kit.json", "host.txt"
PROVIDED, IF_IMPORTED = "provided/", "if_imported/"


class KitTest(NamedTuple):
    case: str
    """A public case's name. A generated input has none."""
    group: str
    text: str
    input: str
    """What the code is fed: the text, unless that is a command."""
    program: int
    """An index into `Kit.programs`."""
    feed: str
    cat: Sequence[str]
    right: KitAnswer


class Kit(NamedTuple):
    module: str
    error_class: str
    input_name: str
    seconds: float
    memory_mb: int
    output_bytes: int
    disk_mb: int
    forbid: Sequence[str]
    libraries: Sequence[str] | None
    """With the standard ones of the Python that marks."""
    omissions: Sequence[str]
    programs: Sequence[str]
    tests: Sequence[KitTest]
    """The public ones, and then the rest from the smallest."""


def read_kit(archive: ZipFile) -> Kit:
    *fields, rows = json.loads(archive.read(CONTENTS))
    tests = []
    for *row, (answer, *how) in rows:
        tests.append(KitTest._make([*row, KitAnswer(Answer(*answer), *how)]))
    return Kit._make([*fields, tests])


def files_under(archive: ZipFile, folder: str) -> dict[str, bytes]:
    names = (name for name in archive.namelist() if name.startswith(folder))
    return {name.removeprefix(folder): archive.read(name) for name in names}
