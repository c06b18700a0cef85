"""Opening a grading's folder, whichever release wrote it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from .._assignment.folder import Definition
from .._assignment.withholding import divide_provided_files
from .._store.book import Gradebook, open_gradebook
from .._store.evidence import Evidence
from .._store.record import Record, Settings
from .._store.tables import new_database
from .._util.errors import GraderError
from .._util.phrases import listed
from .answering import answered, ask_here, scheme_of
from .graded import Graded
from .migrations import migrate
from .trust import READING, Needs


@contextmanager
def open_to_grade(folder: Path, needs: Needs, *, may_create: bool) -> Iterator[Gradebook]:
    migration = partial(migrate, check_trust=partial(needs.check, folder), to_regrade=True)
    with open_gradebook(folder, migration, to_change=True, may_create=may_create) as book:
        needs.check(folder, book.record.settings, book.evidence)
        yield book


def open_as_stored(
    folder: Path, needs: Needs, *, to_change: bool = False
) -> AbstractContextManager[Gradebook]:
    """Open a grading only to use its record. Its stored code runs only if it must be migrated."""
    migration = partial(migrate, check_trust=partial(needs.check, folder), to_regrade=False)
    return open_gradebook(folder, migration, to_change=to_change)


@contextmanager
def open_finished(folder: Path, needs: Needs, *, to_change: bool = False) -> Iterator[Gradebook]:
    with open_as_stored(folder, needs, to_change=to_change) as book:
        needs.check(folder, book.record.settings, book.evidence)
        again = f"`mazemark grade --out {folder}`"
        if not book.record.settings.is_finished:
            raise GraderError(f"the last run in {folder} has not finished; {again} carries on")
        if to_change and book.has_outdated_rules:
            raise GraderError(
                f"{folder} was marked by an earlier release's rules, which cannot be mixed with"
                f" today's; first run {again}, which lists each mark that moves"
            )
        yield book


@contextmanager
def open_graded(folder: Path, needs: Needs = READING) -> Iterator[Graded]:
    """Open a finished grading, to read it."""
    with open_finished(folder, needs) as book:
        yield Graded(book.record, book.evidence, may_add=False)


@contextmanager
def open_in_memory(
    definition: Definition, seed: int, hidden: tuple[str, ...], *, confined: bool
) -> Iterator[tuple[Record, Evidence]]:
    """Make a temporary gradebook with an assignment's tests.

    Tests cannot read the `hidden` paths.
    """
    with closing(new_database()) as database:
        evidence = Evidence(database)
        key = evidence.add_files(definition.files)
        settings = Settings(
            definition.text, key, seed=str(seed), confined=confined, scheme_paths=hidden
        )
        yield answered(Record(settings), definition.scheme, None, ask_here, warn=len), evidence


def check_no_file_is_exposed(book: Gradebook, graded: Graded, needs: Needs) -> None:
    """Refuse feedback on runs of an earlier release, whose public tests could read secret files."""
    if not (book.has_outdated_rules and graded.assignment.provided):
        return
    needs._replace(generator=True).check(book.folder, book.record.settings, book.evidence)
    if withheld := divide_provided_files(graded.assignment, graded.tests).withheld:
        raise GraderError(
            f"an earlier release let every test read {listed(list(withheld))}, so feedback could"
            f" show what is secret; first run `mazemark grade --out {book.folder}`"
        )


def ready_to_run(book: Gradebook, *, confined: bool) -> Graded:
    """Return a grading whose tests can judge a new run, even if an earlier release stored them."""
    record = replace(book.record, settings=replace(book.record.settings, confined=confined))
    if book.has_outdated_rules:
        record = replace(record, settings=replace(record.settings, may_guess=True))
        record = answered(record, scheme_of(record.settings, book.evidence), None, ask_here, len)
        void = {(test.case_name, test.group_name) for test in book.record.tests if test.is_void}
        tests = [replace(t, is_void=(t.case_name, t.group_name) in void) for t in record.tests]
        record = replace(record, tests=tests)
    return Graded(record, book.evidence, may_add=False)
