"""Opening a grading's folder, whichever release wrote it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from .._store.book import Gradebook, open_gradebook
from .._util.errors import GraderError
from .answering import answered, ask_here, scheme_of
from .graded import Graded
from .migrations import migrate


def open_to_grade(folder: Path, *, may_create: bool) -> AbstractContextManager[Gradebook]:
    migration = partial(migrate, to_regrade=True)
    return open_gradebook(folder, migration, to_change=True, may_create=may_create)


def open_as_stored(folder: Path, *, to_change: bool = False) -> AbstractContextManager[Gradebook]:
    return open_gradebook(folder, partial(migrate, to_regrade=False), to_change=to_change)


@contextmanager
def open_finished(folder: Path, *, to_change: bool = False) -> Iterator[Gradebook]:
    with open_as_stored(folder, to_change=to_change) as book:
        again = f"`mazemark grade --out {folder}`"
        if not book.record.settings.is_finished:
            raise GraderError(f"the last run in {folder} has not finished; {again} carries on")
        if to_change and book.has_outdated_rules:
            raise GraderError(
                f"{folder} was marked by an earlier release's rules, and a mend would be marked by"
                f" today's; first run {again}, which lists each mark that moves"
            )
        yield book


@contextmanager
def open_graded(folder: Path) -> Iterator[Graded]:
    """Open a finished grading, to read it."""
    with open_finished(folder) as book:
        yield Graded(book.record, book.evidence, may_add=False)


def ready_to_run(book: Gradebook) -> Graded:
    """Return a grading whose tests can judge a new run, though an earlier release stored them."""
    record = book.record
    if book.has_outdated_rules:
        record = replace(record, settings=replace(record.settings, may_guess=True))
        record = answered(record, scheme_of(record.settings, book.evidence), None, ask_here, len)
        void = {(test.case_name, test.group_name) for test in book.record.tests if test.is_void}
        tests = [replace(t, is_void=(t.case_name, t.group_name) in void) for t in record.tests]
        record = replace(record, tests=tests)
    return Graded(record, book.evidence, may_add=False)
