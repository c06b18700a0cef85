"""Applying the options that hold for the whole class: the settings, the cases and the voids."""

import logging
import os
import secrets
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from .._assignment.answering import answer_cases
from .._assignment.assignment import Assignment
from .._assignment.cases import disagreements, prose, read_cases
from .._assignment.folder import matching, read_definition, with_cases
from .._assignment.loading import assignment_for
from .._assignment.scheme import BuiltInScheme, FolderScheme, Scheme, parse_scheme
from .._core.verdicts import Test
from .._store.book import Gradebook
from .._store.evidence import Evidence
from .._store.record import Case, Record, Settings, StoredTest
from .._util.errors import GraderError, Warn
from .options import Options
from .workers import Workers

_log = logging.getLogger(__name__)

_SETTINGS_OF = {
    "cases": ["has_own_cases"],
    "deadline": ["deadline", "zone"],
    "fresh": ["fresh"],
    "hunt": ["hunt"],
    "layout": ["layout"],
    "no-sandbox": ["confined"],
    "roster": ["roster"],
    "seed": ["seed"],
    "timeout": ["timeout"],
}


def scheme_of(settings: Settings, evidence: Evidence) -> Scheme:
    if settings.scheme_files and not evidence.has_files(settings.scheme_files):
        raise GraderError("the stored files of the assignment were damaged: give --scheme again")
    files = evidence.files(settings.scheme_files) if settings.scheme_files else {}
    return parse_scheme(settings.scheme, settings.timeout, files=files)


def with_rules(book: Gradebook, options: Options, workers: Workers, warn: Warn) -> Record:
    old = book.record
    settings = _settings(_with_scheme(book, options, warn), options, book.folder)
    assignment = assignment_for(scheme_of(settings, book.evidence), confined=settings.confined)
    if settings.hunt and options.hunt and not assignment.can_hunt:
        warn("this assignment has no `generator`, so --hunt has no inputs to try")
    is_same = (settings.scheme, settings.scheme_files) == (
        old.settings.scheme,
        old.settings.scheme_files,
    )
    if settings.scheme_files and is_same:
        cases, tests = old.cases, old.tests
    elif settings.scheme_files:
        cases, tests = _answered(assignment, settings, workers, warn)
    else:
        cases, tests = _cases(old, settings, assignment, options, warn), old.tests
        if options.cases or cases != old.cases or not is_same:
            tests = _tests(assignment, cases, options.cases, warn)
    return replace(old, settings=settings, cases=cases, tests=_voided(tests, old, options, warn))


def _with_scheme(book: Gradebook, options: Options, warn: Warn) -> Settings:
    """An assignment's folder is kept whole. `--cases` takes the place of its own."""
    settings, evidence = book.record.settings, book.evidence
    if options.scheme is not None:
        text, files, path = read_definition(options.scheme, options.module, warn)
    elif not settings.scheme or "scheme" in options.clear:
        text, files, path = read_definition("maze")
    elif settings.scheme_files and options.cases:
        text, files, path = settings.scheme, evidence.files(settings.scheme_files), None
    else:
        return settings
    is_folder = isinstance(parse_scheme(text), FolderScheme)
    if is_folder and options.cases:
        files = with_cases(files, options.cases)
    return replace(
        settings,
        scheme=text,
        scheme_files=evidence.add_files(files) if is_folder else None,
        has_own_cases=settings.has_own_cases and not settings.scheme_files,
        scheme_paths=_with_paths(settings.scheme_paths, path),
    )


def _answered(
    assignment: Assignment, settings: Settings, workers: Workers, warn: Warn
) -> tuple[list[Case], list[StoredTest]]:
    """The model runs where the submissions will, which may be on another machine."""
    scheme = assignment.scheme
    assert isinstance(scheme, FolderScheme)
    for title, patterns in (
        ("Provided", scheme.provided),
        ("Provided if imported", scheme.if_imported),
    ):
        if names := matching(scheme.files, patterns):
            _log.info("%s: %s", title, ", ".join(names))
    job = workers.executor.submit(
        answer_cases, scheme, int(settings.seed), confined=settings.confined
    )
    cases, tests, warnings = job.result()
    for warning in warnings:
        warn(warning)
    return [Case(name, text) for name, text in cases.items()], _stored(tests)


def _settings(old: Settings, options: Options, folder: Path) -> Settings:
    cleared = (name for option in options.clear for name in _SETTINGS_OF.get(option, ()))
    changes: dict[str, Any] = {name: getattr(Settings(), name) for name in cleared}
    for name in "timeout", "hunt", "fresh", "confined":
        if (value := getattr(options, name)) is not None:
            changes[name] = value
    if options.seed is not None:
        changes["seed"] = str(options.seed)
    if options.cases:
        changes["has_own_cases"] = True
    if options.deadline:
        changes |= _deadline(options.deadline)
    settings = replace(old, **changes)
    others = folder, options.cases, options.roster, *options.adjustments
    return replace(
        settings,
        # Students cannot know it, and it is kept so that a regrading has the same cases.
        seed=settings.seed or str(secrets.randbits(64)),
        batch_paths=_with_paths(old.batch_paths, options.submissions),
        other_paths=_with_paths(old.other_paths, *others),
    )


def _deadline(time: datetime) -> dict[str, object]:
    at_its_offset = time.replace(tzinfo=timezone(time.utcoffset() or timedelta()))
    return {"deadline": at_its_offset, "zone": getattr(time.tzinfo, "key", None) or ""}


def _with_paths(known: tuple[str, ...], *paths: Path | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*known, *(os.path.abspath(path) for path in paths if path)]))


def _cases(
    old: Record, settings: Settings, assignment: Assignment, options: Options, warn: Warn
) -> list[Case]:
    if options.cases:
        cases = read_cases(assignment, options.cases)
    elif settings.has_own_cases:
        if options.seed is not None:
            warn("the seed is unused while there are cases from a folder; --clear cases drops them")
        return old.cases
    elif _still_has_its_built_in_cases(old, settings, assignment):
        return old.cases  # which a later version might not draw from that seed
    else:
        cases = assignment.built_in_cases(int(settings.seed))
    return [Case(name, text) for name, text in cases.items()]


def _still_has_its_built_in_cases(old: Record, settings: Settings, assignment: Assignment) -> bool:
    if not old.cases or old.settings.has_own_cases or settings.seed != old.settings.seed:
        return False
    before, now = parse_scheme(old.settings.scheme), assignment.scheme
    assert isinstance(now, BuiltInScheme)
    return isinstance(before, BuiltInScheme) and before.assignment == now.assignment


def _tests(
    assignment: Assignment, cases: list[Case], folder: Path | None, warn: Warn
) -> list[StoredTest]:
    texts = {case.name: case.text for case in cases}
    tests = assignment.marking_tests(texts, warn)
    if folder:
        for line in disagreements(assignment, folder, tests):
            warn(f"{line}; marking follows the reference")
        for name in prose(assignment, folder, texts):
            warn(f"{name} reads like a note, but is marked as a case; move it out if it is none")
    return _stored(tests)


def _stored(tests: list[Test]) -> list[StoredTest]:
    return [
        StoredTest(number, test.case, test.group, test.trial.input, test.expected)
        for number, test in enumerate(tests, 1)
    ]


def _voided(tests: list[StoredTest], old: Record, options: Options, warn: Warn) -> list[StoredTest]:
    """Voids add up, since one that lapsed would lower marks. One ends if its test is mended."""

    def identity(test: StoredTest) -> tuple[str, str, str]:
        return test.case_name, test.group_name, test.input

    void = set() if "void" in options.clear else {identity(t) for t in old.tests if t.is_void}
    for case in sorted({case for case, _, _ in void - set(map(identity, tests))}):
        warn(f"the void case {case} has changed or gone, so it is no longer void")
    for name in options.void:
        void.update(map(identity, named_tests(name, tests)))
    return [replace(test, is_void=identity(test) in void) for test in tests]


def named_tests(name: str, tests: list[StoredTest], *, or_both: bool = False) -> list[StoredTest]:
    """By a case's name or file, by `CASE:GROUP`, or by a test's number.

    A number that is a case's name too is refused, unless `or_both`.
    """
    by_case = [test for test in tests if name in (test.case_name, _full_name(test))]
    file = name.removeprefix("cases/").removesuffix(".txt").removesuffix(".tex")
    by_case = by_case or [test for test in tests if test.case_name.partition("#")[0] == file]
    by_number = [test for test in tests if name == str(test.number)]
    found = list(dict.fromkeys([*by_case, *by_number]))
    if by_case and by_number and by_case != by_number and not or_both:
        choices = " or ".join(map(_full_name, found))
        raise GraderError(f"{name} is both a case and a test's number; say {choices}")
    if not found:
        cases = ", ".join(dict.fromkeys(test.case_name for test in tests))
        raise GraderError(f"there is no case {name!r}; there are {cases}")
    return found


def _full_name(test: StoredTest) -> str:
    return f"{test.case_name}:{test.group_name}"
