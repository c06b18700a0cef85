"""The work to compare: from anything that `grade` takes, from a gradebook, or from one file."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .._errors import GraderError
from .._gradebook.book import FILE
from .._grading.graded import Graded, open_finished
from .._intake import names
from .._intake.cohort import Cohort
from .._intake.layouts import Layout
from .._intake.listing import Entry, Kind, file_entry, listing
from .._model import IMPORT_TEST
from .._running.model import Files
from .programs import LARGEST_FILE

_TOO_LARGE = b" " * (LARGEST_FILE + 1)


class WrongAnswer(NamedTuple):
    group: str
    input: str
    observed: str


class Work(NamedTuple):
    id: str
    name: str
    files: Files
    note: str = ""
    """Why there are no files."""
    wrong_answers: frozenset[WrongAnswer] = frozenset()
    """Those that a hunt found."""


class Reading(NamedTuple):
    """How to tell a batch's students and their modules. What is `None` goes by the names."""

    module: str | None = None
    layout: str | None = None
    skip: tuple[str, ...] = ()


def works_in(source: Path, reading: Reading) -> Iterator[Work]:
    if source.name == FILE or (source / FILE).is_file():
        yield from _in_a_gradebook(source if source.is_dir() else source.parent)
    elif _is_one_file(source):
        yield Work(names.stem(source.name), "", starter_files(source))
    else:
        with listing(source, reading.skip) as entries:
            layout = Layout.parse(reading.layout) if reading.layout else None
            cohort = Cohort(entries, reading.module or _commonest_module(entries), layout, None)
            for each in cohort:
                files = each.files or _code_among(cohort.entries_of(each.student))
                yield Work(each.student.id, each.student.name, files, each.note)


def starter_files(source: Path) -> Files:
    """All the Python in a file, a folder or a zip."""
    if _is_one_file(source):
        return _code_among([file_entry((source.name,), str(source.resolve()), source.stat())])
    with listing(source, ()) as entries:
        return _code_among(entries)


def _is_one_file(source: Path) -> bool:
    return source.is_file() and names.is_python(source.name)


def _code_among(entries: list[Entry]) -> Files:
    """With no module to go by. A huge file stands as blanks, to be passed over like any other."""
    code = (e for e in entries if e.kind is Kind.FILE and names.is_python(e.parts[-1]))
    return {e.path: e.read() if e.size <= LARGEST_FILE else _TOO_LARGE for e in code}


def _commonest_module(entries: list[Entry]) -> str:
    """A flat export puts the student in front of it."""
    stems = (names.stem(e.parts[-1]) for e in entries if names.is_python(e.parts[-1]))
    whole = Counter(stems).most_common()
    if not whole or whole[0][1] > 1:
        return whole[0][0] if whole else "maze"
    ending, count = Counter(stem.rpartition("_")[2] for stem, _ in whole).most_common(1)[0]
    return ending if count > 1 and ending.isidentifier() else "maze"


def _in_a_gradebook(folder: Path) -> Iterator[Work]:
    """Each as it was handed in, whatever mend it has."""
    with open_finished(folder) as book:
        record, evidence = book.record, book.evidence
        hunt_key = Graded(record, evidence, may_add=False).hunt_key if record.settings.hunt else 0
        for each in record.submissions:
            try:
                files = evidence.files(each.files) if each.files else {}
            except GraderError as error:
                yield Work(each.id, each.name, {}, str(error))
                continue
            hunt = evidence.hunt(each.files, hunt_key) if each.files else None
            wrong_answers = frozenset(
                WrongAnswer(finding.test.group, finding.test.trial.input, finding.fault.observed)
                for finding in (evidence.findings(hunt.findings) if hunt else ())
                if finding.test != IMPORT_TEST
            )
            yield Work(each.id, each.name, files, each.note, wrong_answers)
