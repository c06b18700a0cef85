"""Reading a folder or a zip of submissions into the gradebook."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from .._assignment.folder import Surroundings
from .._assignment.parsing import parse_scheme
from .._core.source import module_file
from .._intake.hand_in import with_zips_opened
from .._intake.listing import Entry, listing
from .._intake.names import stem
from .._lms.cohort import Cohort, likeliest_module
from .._lms.layouts import Layout
from .._lms.moodle.pulled import Pull
from .._store.evidence import Evidence
from .._store.record import Record, Settings, Submission
from .._util.errors import GraderError, Warn
from .._util.phrases import listed
from .clearing import clearing
from .merging import Renamed, merged
from .options import Options

_BUILT_IN_CLASSES = {"maze": "Maze", "labyrinth": "Labyrinth", "tangram": "TangramPuzzle"}

_LARGEST_COMPARED = 1 << 20

_log = logging.getLogger(__name__)


def surroundings(folder: Path, options: Options) -> Surroundings:
    """Return the paths and submitted files that are needed to import a file of tests."""

    def handed_in(names: set[str]) -> Iterator[tuple[str, bytes]]:
        if not options.submissions:
            return
        with listing(options.submissions, [str(folder)]) as entries:
            for entry in entries:
                for file in with_zips_opened([entry])[0]:
                    # A flat download puts the student's name in front.
                    own = "_" + re.sub(r"(?i)\.ipynb$", ".py", file.name)
                    for name in names if file.size <= _LARGEST_COMPARED else ():
                        if own.endswith(f"_{name}") and own != f"_test_{name}":
                            yield name, file.source()

    paths = folder, options.submissions, options.cases, options.roster, *options.adjustments
    return Surroundings([path for path in paths if path], handed_in)


def with_batch(
    record: Record, old: Record, options: Options, evidence: Evidence, warn: Warn
) -> tuple[Record, Renamed]:
    """Add the batch to the class. `record` has this run's rules, and `old` the last run's."""
    settings = record.settings
    modules = _modules(record)
    if "submissions" in options.clear:
        record = replace(record, submissions=[], deliveries=[], roster=[])
    elif cleared := clearing(options, old).submissions:
        record = _without(record, cleared)
    batch: list[Submission] = []
    renamed: Renamed = {}
    if source := options.submissions:
        with listing(source, skip=[*settings.other_paths, *settings.scheme_paths]) as entries:
            if options.scheme is None and not old.settings.scheme:
                _expect_mazes(entries)
            cohort = _cohort(source, entries, modules, options.layout, settings.layout)
            batch = list(_stored(cohort, record.submissions, evidence))
        if options.layout:
            record = replace(record, settings=replace(settings, layout=str(cohort.layout)))
        if cohort.roster:
            record = replace(record, settings=_with_pull(record, cohort.roster, options))
        names = {name for entry in entries for part in entry.parts for name in (part, stem(part))}
        record, renamed = merged(record, batch, source, names, warn)
    elif not record.submissions:
        raise GraderError("there are no submissions yet: give a folder or a zip of them")

    arrived = {submission.files for submission in batch}
    if any(s.files and s.files not in arrived for s in record.submissions) and {*_modules(old)} != {
        *modules
    }:
        before, now = (", ".join(map(module_file, names)) for names in (_modules(old), modules))
        raise GraderError(
            f"the stored submissions were taken in as {before}, not {now}:"
            " for another assignment, give a new --out; for this one, give them all again, with"
            " --clear submissions"
        )
    return record, renamed


def _with_pull(record: Record, text: str, options: Options) -> Settings:
    """Take the roster from a pulled folder, and its deadline unless the marker has given one."""
    settings, pull = record.settings, Pull.read(text)
    assert pull
    if options.roster:
        raise GraderError(f"{options.submissions} has its own roster, so leave out --roster")
    if last := Pull.read(settings.roster):
        if last.page != pull.page and record.submissions:
            raise GraderError(
                f"this grading is of {last.page}, but {options.submissions} is of {pull.page};"
                " give it an --out of its own"
            )
        if last.page == pull.page:
            older, newer = sorted([last, pull], key=lambda each: each.time)
            pull = newer.with_the_rest_of(older)
    settings = replace(settings, roster=pull.text(), roster_zone=settings.roster_zone * bool(last))
    if settings.deadline and not settings.is_deadline_pulled:
        return settings
    # Moodle does not report its time zone, so any time that a marker types must include one.
    return replace(settings, deadline=pull.due, zone=None, is_deadline_pulled=True)


def _without(record: Record, cleared: set[str]) -> Record:
    """Forget these students' work, so that any batch may supply it again."""
    return replace(
        record,
        submissions=[each for each in record.submissions if each.id not in cleared],
        deliveries=[each for each in record.deliveries if each.submission not in cleared],
        roster=[each for each in record.roster if each.submission not in cleared],
    )


def _modules(record: Record) -> tuple[str, ...]:
    return parse_scheme(record.settings.scheme).modules


def _expect_mazes(entries: list[Entry]) -> None:
    if not (found := likeliest_module(entries, _BUILT_IN_CLASSES)):
        raise GraderError(
            "none of these looks like a maze.py: name your tests or your assignment with --scheme,"
            " or give --scheme maze"
        )
    if found != "maze":
        raise GraderError(f"these look like {found}.py: give --scheme {found}, or --scheme maze")


def _cohort(
    source: Path, entries: list[Entry], modules: tuple[str, ...], given: str | None, last: str
) -> Cohort:
    layout = Layout.parse(given) if given else None
    cohort = Cohort(entries, modules, layout, Layout.parse(last) if last else None)
    if not cohort.students:
        in_layout = f" in the layout {given}" if given else ""
        found = f", only {listed(cohort.passed_over)}" if cohort.passed_over else ""
        raise GraderError(f"{source} holds no submission{in_layout}{found}")
    students = "1 student" if len(cohort.students) == 1 else f"{len(cohort.students)} students"
    as_before = ", as last time" if not given and str(cohort.layout) == last else ""
    _log.info("Layout %s%s: %s", cohort.layout, as_before, students)
    for path in cohort.passed_over:
        _log.info("Skipped %s", path)
    return cohort


def _stored(cohort: Cohort, earlier: list[Submission], evidence: Evidence) -> Iterable[Submission]:
    batch = max((submission.batch for submission in earlier), default=0) + 1
    tutorials = {submission.tutorial for submission in earlier}
    for work in cohort:
        yield Submission(
            id=work.student.id,
            name=work.student.name,
            key=work.student.key,
            batch=batch,
            layout=cohort.layout.name,
            upload=work.upload or cohort.upload_name(work.student),
            tutorial=cohort.tutorial(work.student, tutorials),
            files=evidence.add_files(work.files) if work.files else None,
            flags="\n".join(work.flags),
            note=work.note,
            time=work.time,
            is_late=work.is_late,
            is_unreadable=work.is_unreadable,
        )
