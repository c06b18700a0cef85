"""Sorting the files beside a transcript into those to provide and those to expect."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from mazemark_common.files import read_file

from ..._util.clutter import is_clutter
from ..._util.errors import GraderError

_EXPECTED = "Expected_output_files"
_MOST_FILES = 5_000
_MOST_BYTES = 64 << 20
_SOLUTION = re.compile(r"(?<![a-z])(sol|soln|sols|solved|answers?)(?![a-z])|solution")
# Only for code, as data may have such names.
_MODEL = re.compile(r"(?<![a-z])(model|reference)(?![a-z])")
_MARKING = re.compile(r"(?<![a-z])(expected|outputs?|results?|marks)(?![a-z])")
_LISTS_OF_TESTS = {"commands_to_run.txt", "list_of_tests.txt"}
# Any of these may hold a solution, or other students' work.
_NO_DATA = {".py", ".pyc", ".pyz", ".ipynb", ".sh", ".zip", ".tar", ".gz", ".tgz", ".pdf"}
_SIGNS_OF_OTHER_WORK = (".py", ".zip", ".sqlite")


class Beside:
    def __init__(self, transcript: Path) -> None:
        self.transcript = transcript
        self._folder = transcript.parent
        self._contents: dict[str, bytes] = {}
        self._bytes_left = _MOST_BYTES
        self._names = sorted(self._listed())
        expected = (name for name in self._names if name.startswith(_EXPECTED + "/"))
        self._expected = {name: PurePosixPath(name).stem for name in expected}

    def code(self, module: str) -> dict[str, bytes]:
        return {
            name: self._read(name)
            for name in self._names
            if name.endswith(".py") and name.casefold() != f"{module}.py".casefold()
            if not suggests_a_solution(name) and not _MODEL.search(name.lower())
            if name not in self._expected
        }

    def data(self, named: set[str], shown: set[str]) -> dict[str, bytes]:
        """Return the data files.

        These include any that a command `named`, unless `shown` by `cat`.
        """
        outputs = {*shown, *self._expected, *(name.partition("/")[2] for name in self._expected)}
        files = {
            name: self._read(name)
            for name in self._names
            if name not in outputs and name != self.transcript.name and not name.endswith(".py")
            if name in named or _looks_like_data(name)
        }
        for name in files:
            if name == "assignment.toml" or name.partition("/")[0] == "cases":
                raise GraderError(
                    f"{self._folder / name}: that name is reserved in an assignment's folder; move"
                    " or rename it"
                )
        return {name: content for name, content in files.items() if b"TEST 1 BEGIN" not in content}

    def written_for(self, named: set[str], command: str) -> dict[str, bytes]:
        """Return the expected files of a command, by the names of the files that it reads.

        `grid_7.txt` points to `grid_7.tex`, or to `grid_7_worked.tex` if the command has "worked".
        """
        words = set(re.findall(r"[^\W_]+", command))
        stems = {PurePosixPath(name).stem for name in named if "." in name}
        exact, qualified = [], []
        for name, stem in self._expected.items():
            start, _, word = stem.rpartition("_")
            if stem in stems:
                exact.append(name)
            elif start in stems and word in words and not word.isdecimal():
                qualified.append(name)
        found = qualified or exact
        drawings = [name for name in found if name.endswith(".tex")]  # their PDFs may be there too
        return {name.partition("/")[2]: self._read(name) for name in drawings or found}

    def _listed(self) -> Iterator[str]:
        """Yield the files, skipping each folder with submissions or a grading inside it."""
        count = 0
        for top in self._folder.iterdir():
            if top.name.startswith((".", "__")):
                continue
            names = []
            for path in [top] if top.is_file() else _files_under(top):
                if path != top and path.name.endswith(_SIGNS_OF_OTHER_WORK):
                    break
                if not is_clutter(path.name):
                    names.append(path.relative_to(self._folder).as_posix())
                if count + len(names) > _MOST_FILES:
                    raise self._too_much(f"{_MOST_FILES:,} files")
            else:
                count += len(names)
                yield from names

    def _read(self, name: str) -> bytes:
        if name not in self._contents:
            if re.search("[\ud800-\udfff]", name):
                raise GraderError(f"{self._folder}: the name {name!a} is not UTF-8; rename it")
            self._contents[name] = read_file(self._folder / name, self._bytes_left)
            self._bytes_left -= len(self._contents[name])
            if self._bytes_left < 0:
                raise self._too_much(f"{_MOST_BYTES >> 20} MiB")
        return self._contents[name]

    def _too_much(self, limit: str) -> GraderError:
        return GraderError(
            f"{self.transcript} has more than {limit} beside it; "
            "put it in a folder with only what its tests need"
        )


def suggests_a_solution(name: str) -> bool:
    return bool(_SOLUTION.search(name.lower()))


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        yield from (path for path in paths if path.is_file())


def _looks_like_data(name: str) -> bool:
    name = name.lower()
    is_secret = suggests_a_solution(name) or _MARKING.search(name) or name in _LISTS_OF_TESTS
    return not is_secret and PurePosixPath(name).suffix not in _NO_DATA
