"""One file for each submission: the course's own, Gradescope's and Ed's."""

import json
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from mazemark_common.files import write_file
from mazemark_common.text import for_terminal

from .._feedback.feedback import Feedback, as_text
from .._formats.filenames import file_stem
from .._formats.tables import decimal
from .._gradebook.model import Row
from .._marks import earned


class _Item(NamedTuple):
    name: str
    passed: bool
    score: Fraction
    most: Fraction
    text: str


def _items(feedback: Feedback, row: Row) -> Iterator[_Item]:
    files = feedback.files(row)
    for index, passed in enumerate(row.passed):
        parts, text = feedback.worth[index], feedback.text(row, index, files)
        yield _Item(
            feedback.title(index), all(passed), earned(parts, passed), sum(parts, Fraction()), text
        )
    for finding in feedback.findings(row):
        name = f"Found, at no cost in marks: {finding.fault.what}"
        yield _Item(name, False, Fraction(), Fraction(), as_text(finding, files))


def _remarks(row: Row) -> str:
    late = (
        f"{row.days_late} day(s) late, which cost {decimal(row.penalty)}" if row.days_late else ""
    )
    return for_terminal("; ".join(filter(None, [late, row.note])))


def course(feedback: Feedback, row: Row) -> str:
    lines = []
    for number, (passed, parts) in enumerate(zip(row.passed, feedback.worth, strict=False), 1):
        for part, (ok, marks) in enumerate(zip(passed, parts, strict=True), 1):
            name = f"{number}_{part}" if len(parts) > 1 else number
            lines.append(f"Test {name} ... {'passed' if ok else 'failed'}\t{float(marks * ok):.4g}")
    groups = feedback.grading.scheme.groups
    bonus = sum((mark for name, mark in row.groups.items() if groups[name].bonus), Fraction())
    totals = {"Penalty": row.penalty, "Bonus": bonus, "Total mark": row.mark or Fraction()}
    lines += (f"\n{name:14}\t{decimal(mark)}" for name, mark in totals.items())
    return "\n".join(lines) + "\n"


def gradescope(feedback: Feedback, row: Row) -> str:
    tests = [
        {
            "name": item.name,
            "score": round(float(item.score), 6),
            "max_score": round(float(item.most), 6),
            "status": "passed" if item.passed else "failed",
            "output": item.text,
            "visibility": "visible",
        }
        for item in _items(feedback, row)
    ]
    score = float(decimal(row.mark or Fraction()))
    # Without the format, Gradescope reads the top-level output as HTML.
    results = {"score": score, "output": _remarks(row), "output_format": "text", "tests": tests}
    return json.dumps(results, indent=1) + "\n"


def ed(feedback: Feedback, row: Row) -> str:
    items = list(_items(feedback, row))
    # Ed adds the scores up, so a penalty or an override needs a line of its own.
    difference = (row.mark or Fraction()) - sum(item.score for item in items)
    if difference or not items:
        items.append(_Item("Adjustment", difference > 0, difference, Fraction(), _remarks(row)))
    cases = [
        {
            "name": item.name,
            "ok": True,
            "passed": item.passed,
            "score": round(float(item.score), 6),
            "feedback": item.text,
            "hidden": False,
        }
        for item in items
    ]
    return json.dumps({"testcases": cases}, indent=1) + "\n"


TARGETS: dict[str, tuple[Callable[[Feedback, Row], str], str]] = {
    "course": (course, "{}.txt"),
    "gradescope": (gradescope, "{}/results.json"),
    "ed": (ed, "{}.json"),
}


def write_results(target: str, feedback: Feedback, rows: list[Row], folder: Path) -> None:
    text, name = TARGETS[target]
    for row in rows:
        path = folder / name.format(file_stem(row.submission))
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, text(feedback, row).encode())
