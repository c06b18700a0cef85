"""The pure-Python twin as a submission, for an audit to mutate."""

from ...assignment import Solution
from ..packages import sources_of

_MUTATED = "reference/_twin/parse.py", "reference/_twin/analysis.py", "reference/_report.py"
_UNUSED = "reference/layers/", "reference/_cli/", "reference/_drawing/counts/"
_MODULE = """\
from reference._errors import MazeError as _Refusal
from reference._maze import Maze as _Maze


class {error}(Exception):
    pass


class {name}:
    def __init__(self, path):
        try:
            self._maze = _Maze(path, quiet=True)
        except _Refusal as refusal:
            raise {error}(str(refusal).replace("maze", {noun!r})) from None
        self.display = self._maze.display

    def analyse(self):
        print(self._maze.report.replace("maze", {noun!r}), end="")

    display_features = analyse
"""


def laid_out(module: str, noun: str, error: str) -> Solution:
    """Return the twin, under the names that an edition of the assignment has."""
    files = {
        name: code for name, code in sources_of("maze").items() if not name.startswith(_UNUSED)
    }
    files["reference/__init__.py"] = b""
    files["reference/_backend.py"] = b"from . import _twin as core\n"
    files[f"{module}.py"] = _MODULE.format(error=error, name=noun.title(), noun=noun).encode()
    return Solution(files, _MUTATED)
