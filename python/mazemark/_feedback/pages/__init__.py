"""Pages that open from disk: one for the marker, and one for each student."""

from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mazemark_common.files import write_file
from mazemark_common.text import for_terminal

from ..._formats.filenames import file_stem
from ..._formats.tables import decimal
from ..._gradebook.model import Row
from ..feedback import Feedback, compared, traceback
from .marker import overview
from .student import failures_by_fault


def write_report(feedback: Feedback, rows: list[Row], folder: Path) -> Iterable[Path]:
    """Yields each page as it is written, the marker's last."""
    pages = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_visible,
    )
    pages.filters |= {"mark": decimal, "stem": file_stem}
    pages.globals |= {"compared": compared, "traceback": traceback, "feedback": feedback}
    pages.globals |= {"scheme": feedback.grading.scheme, "assignment": feedback.assignment}

    def write(path: Path, template: str, **values: object) -> Path:
        write_file(path, pages.get_template(template).render(values).encode())
        return path

    students = folder / "students"
    students.mkdir(parents=True, exist_ok=True)
    stale = set(students.glob("*.html"))
    for row in rows:
        files, path = feedback.files(row), students / f"{file_stem(row.submission)}.html"
        failures, findings = failures_by_fault(feedback, row, files), feedback.findings(row)
        stale.discard(path)
        yield write(
            path, "student.html", row=row, files=files, failures=failures, findings=findings
        )
    for path in stale:
        path.unlink()
    yield write(folder / "index.html", "marker.html", **overview(feedback, rows))


def _visible(value: object) -> object:
    """Spells out control characters, for whoever reads a page in a terminal."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return "\n".join(for_terminal(line.expandtabs()) for line in value.split("\n"))
