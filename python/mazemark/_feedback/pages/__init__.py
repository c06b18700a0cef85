"""HTML pages that open from disk: the marker's overview, and each student's feedback and code."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mazemark_common.files import write_file

from ..._assignment.assignment import Assignment
from ..._core.differences import (
    DEEPEST_INDENT,
    STEPS_TITLE,
    compared,
    in_words,
    shown_lines,
    split_input,
    step_lines,
    traceback,
)
from ..._core.verdicts import IMPORT_TEST, Test
from ..._grading.stamp import stamp
from ..._marks.history import describe
from ..._marks.rules import Row
from ..._util.filenames import file_stem
from ..._util.tables import decimal, signed
from ..class_audit import ClassAudit
from ..feedback import Feedback
from ..hints import CAUTION, excerpts
from .code import listings, styles
from .marker import overview
from .rendering import templates


class Pages:
    def __init__(self, feedback: Feedback) -> None:
        self._feedback, graded = feedback, feedback.graded
        self._templates = templates()
        self._templates.filters |= {"mark": decimal, "signed": signed, "stem": file_stem}
        self._templates.globals |= {
            "compared": compared,
            "in_words": in_words,
            "shown_lines": shown_lines,
            "split_input": split_input,
            "is_fed": partial(_is_fed, graded.assignment),
            "traceback": traceback,
            "excerpts": excerpts,
            "step_lines": step_lines,
            "CAUTION": CAUTION,
            "STEPS_TITLE": STEPS_TITLE,
            "DEEPEST_INDENT": DEEPEST_INDENT,
            "describe": describe,
            "feedback": feedback,
            "scheme": graded.scheme,
            "assignment": graded.assignment,
        }
        self._history = defaultdict(list)
        for event in graded.record.history:
            self._history[event.submission].append(event)

    def student(self, row: Row) -> str:
        """Return a student's page. It has nothing about anyone else, and no markers' notes."""
        feedback = self._feedback
        files = feedback.graded.files(row)
        graded, cards = feedback.graded, feedback.cards(row, files)
        # Comments are made on the files as they were handed in.
        own = graded.evidence.files(row.mend.original) if row.mend else files
        commented = {each.file: own[each.file] for each in row.annotations if each.file in own}
        code = listings(commented, graded.setup.module)
        return self._render(
            "student", row=row, files=files, cards=cards, code=code, styles=styles()
        )

    def code(self, row: Row) -> str:
        """Return the page that shows markers a submission's code and the history of its mark."""
        graded = self._feedback.graded
        files = listings(graded.files(row), graded.setup.module)
        originals = []
        if row.mend:
            mended, original = graded.files(row), graded.evidence.files(row.mend.original)
            changed = {name: text for name, text in original.items() if mended.get(name) != text}
            originals = listings(changed, graded.setup.module)
        history = self._history[row.submission]
        return self._render(
            "code", row=row, files=files, originals=originals, history=history, styles=styles()
        )

    def marker(self, folder: Path) -> str:
        """Return the marker's page. `folder` is the grading's folder, for the commands shown."""
        audit = ClassAudit(self._feedback, folder.absolute()).sections()
        values = overview(self._feedback)
        return self._render("marker", audit=audit, stamp=stamp(self._feedback.graded), **values)

    def _render(self, template: str, **values: object) -> str:
        return self._templates.get_template(f"{template}.html").render(values)


def _is_fed(assignment: Assignment, test: Test) -> bool:
    """Return whether the test gives the code an input, even an empty one."""
    is_a_case = test.group != IMPORT_TEST.group and not test.rules.suite
    return is_a_case and assignment.command_of(test).feed in ("file", "stdin")


def write_report(feedback: Feedback, folder: Path) -> Iterator[Row]:
    """Write the pages into a folder inside the grading's. Yield each row once it is done."""
    pages, stale = Pages(feedback), set[Path]()
    ids = feedback.graded.record.all_ids()
    kinds = {folder / "students": pages.student, folder / "code": pages.code}
    for place in kinds:
        place.mkdir(parents=True, exist_ok=True)
        stale.update(place / f"{file_stem(id)}.html" for id in ids)
    for row in feedback.graded.rows:
        for place, page in kinds.items():
            path = place / f"{file_stem(row.submission)}.html"
            write_file(path, page(row).encode())
            stale.discard(path)
        yield row
    for path in stale:
        path.unlink(missing_ok=True)
    write_file(folder / "index.html", pages.marker(folder.parent).encode())
