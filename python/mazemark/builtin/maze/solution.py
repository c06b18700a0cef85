"""The pure-Python maze library, packaged as a submission for the audit's mutation testing."""

from ...assignment import Solution
from ..packages import sources_of

_MUTATED = "reference/_twin/parse.py", "reference/_twin/analysis.py", "reference/_report.py"
_MODULE = """\
from reference._drawing.tex import tex, tex_path
from reference._errors import MazeError as Refusal, refuse
from reference._input import COURSE_LIMITS
from reference._report import SENTENCES
from reference._twin.analysis import Analysis
from reference._twin.parse import parse


class {error}(Exception):
    pass


class {name}:
    def __init__(self, path):
        with open(path, "rb") as file:
            rows = parse(file.read(), COURSE_LIMITS)
        try:
            self._analysis = refuse(rows) if isinstance(rows, tuple) else Analysis(rows)
        except Refusal as refusal:
            raise {error}(str(refusal).replace("maze", {noun!r})) from None
        self._path = path

    def analyse(self):
        print(self._analysis.report(SENTENCES).replace("maze", {noun!r}), end="")

    display_features = analyse

    def display(self):
        with open(tex_path(self._path), "wb") as file:
            file.write(tex(self._analysis).encode())
"""


def laid_out(module: str, noun: str, error: str) -> Solution:
    """Return the library's files, with the names that this edition of the assignment uses."""
    files = sources_of("maze")
    files |= {name: b"" for name in files if name.endswith("/__init__.py")}  # to import less
    files[f"{module}.py"] = _MODULE.format(error=error, name=noun.title(), noun=noun).encode()
    return Solution(files, _MUTATED)
