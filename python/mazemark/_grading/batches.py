"""Adding a folder or a zip of submissions to the class."""

import logging
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from .._errors import GraderError
from .._gradebook.evidence import Evidence
from .._gradebook.record import Record, Submission
from .._intake.cohort import Cohort, likeliest_module
from .._intake.layouts import Layout, listed
from .._intake.listing import Entry, listing
from .._intake.worksheets.model import spellings
from .._model import Flag
from .._setting.scheme import BUILT_IN, BuiltInScheme, parse_scheme, scheme_text
from .options import Options, Warn

_log = logging.getLogger(__name__)

Renamed = dict[str, str]
"""The ids that have gone, each with the one that took its place."""


def with_batch(
    record: Record, old: Record, options: Options, evidence: Evidence, warn: Warn
) -> tuple[Record, Renamed]:
    """`record` has this run's rules, and `old` the last one's."""
    settings = record.settings
    module = parse_scheme(settings.scheme).module_name
    earlier = [] if "submissions" in options.clear else old.submissions
    batch: list[Submission] = []
    if source := options.submissions:
        with listing(source, skip=[*settings.other_paths, *settings.scheme_paths]) as entries:
            if options.scheme is None and not old.settings.scheme:
                _expect_mazes(entries)
            cohort = _cohort(source, entries, module, options.layout, record.settings.layout)
            number = max((submission.batch for submission in earlier), default=0) + 1
            batch = list(_stored(cohort, number, evidence))
        if options.layout:
            record = replace(record, settings=replace(record.settings, layout=str(cohort.layout)))
    elif not earlier:
        raise GraderError("there are no submissions yet: give a folder or a zip of them")

    submissions, renamed = _merged(earlier, batch, warn) if batch else (earlier, {})
    arrived = {submission.id for submission in batch}
    staying = [each for each in submissions if each.id not in arrived]
    if any(each.files for each in staying) and _module(old) != module:
        raise GraderError(
            f"the stored submissions were taken in as {_module(old)}.py, not {module}.py:"
            " give them all again, with --clear submissions"
        )
    if batch and staying:
        _log.info("%d more from earlier batches", len(staying))
    return replace(record, submissions=submissions), renamed


def _module(record: Record) -> str:
    return parse_scheme(record.settings.scheme).module_name


def _expect_mazes(entries: list[Entry]) -> None:
    schemes = (parse_scheme(scheme_text(name)) for name in ("maze", *BUILT_IN))
    names = (scheme.names for scheme in schemes if isinstance(scheme, BuiltInScheme))
    found = likeliest_module(entries, {each.module: each.main_class for each in names})
    if found != "maze":
        raise GraderError(f"these look like {found}.py: give --scheme {found}, or --scheme maze")


def _cohort(
    source: Path, entries: list[Entry], module: str, given: str | None, last: str
) -> Cohort:
    layout = Layout.parse(given) if given else None
    cohort = Cohort(entries, module, layout, Layout.parse(last) if last else None)
    if not cohort.students:
        in_layout = f" in the layout {given}" if given else ""
        found = f", only {listed(cohort.passed_over)}" if cohort.passed_over else ""
        raise GraderError(f"{source} holds no submission{in_layout}{found}")
    students = "1 student" if len(cohort.students) == 1 else f"{len(cohort.students)} students"
    as_before = ", as last time" if not given and str(cohort.layout) == last else ""
    _log.info("Layout %s%s: %s", cohort.layout, as_before, students)
    for path in cohort.passed_over:
        _log.info("Passed over %s", path)
    return cohort


def _stored(cohort: Cohort, batch: int, evidence: Evidence) -> Iterable[Submission]:
    for work in cohort:
        yield Submission(
            id=work.student.id,
            name=work.student.name,
            key=work.student.key,
            batch=batch,
            layout=cohort.layout.name,
            upload=work.upload or cohort.upload_name(work.student),
            tutorial=cohort.tutorial(work.student),
            files=evidence.add_files(work.files) if work.files else None,
            flags="\n".join(work.flags),
            note=work.note,
            time=work.time,
            is_late=work.is_late,
            is_unreadable=work.is_unreadable,
        )


def _merged(
    earlier: list[Submission], batch: list[Submission], warn: Warn
) -> tuple[list[Submission], Renamed]:
    merged = {submission.id: submission for submission in earlier}
    renamed: Renamed = {}
    arrived = {submission.id for submission in batch}
    # A student may change their name, but keeps their number. Version 1 misread some names.
    others = [submission for submission in earlier if submission.id not in arrived]
    by_key = {(each.layout, each.key): each for each in others if each.key}
    by_spelling = {spelling: each for each in others for spelling in spellings(each.id)}
    for new in batch:
        old = merged.get(new.id) or by_key.get((new.layout, new.key)) or by_spelling.get(new.id)
        if not old or old.id not in merged:
            merged[new.id] = new
        elif replaces(new, old, warn):
            del merged[old.id]
            carried = old.carried_days if old.files == new.files and not new.time else None
            merged[new.id] = replace(
                new, tutorial=new.tutorial or old.tutorial, carried_days=carried
            )
            if old.id != new.id:
                renamed[old.id] = new.id
    return sorted(merged.values(), key=lambda submission: submission.id), renamed


def replaces(new: Submission, old: Submission, warn: Warn) -> bool:
    """Whether work from a later batch takes the place of the same student's earlier work."""
    if old.files and Flag.MISSING in new.flags.splitlines():
        warn(f"{new.id} has no code in the later batch, so the earlier work stands")
    elif old.time and new.time and new.time < old.time:
        warn(f"{new.id} handed in newer work than the later batch has, and that stands")
    else:
        return True
    return False
