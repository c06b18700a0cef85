"""Applying the options that hold for the whole class: the settings, cases and void tests."""

import os
import secrets
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from .._assignment.folder import Definition, read_cases, read_definition
from .._assignment.loading import assignment_for
from .._assignment.scheme import Scheme
from .._store.book import Gradebook
from .._store.record import Record, Settings, StoredTest
from .._util.errors import GraderError, Warn
from .answering import Ask, answered, check_the_model, log_provided_files, scheme_of
from .options import Options
from .origins import check_origins
from .trust import trust_unconfined

_SETTINGS_OF = {
    "cases": ["case_files"],
    "deadline": ["deadline", "zone", "is_deadline_pulled"],
    "fresh": ["fresh"],
    "hunt": ["hunt"],
    "layout": ["layout"],
    "no-sandbox": ["confined"],
    "roster": ["roster", "roster_zone"],
    "seed": ["seed"],
    "timeout": ["timeout"],
}


def with_rules(
    book: Gradebook, options: Options, given: Definition | None, ask: Ask, warn: Warn
) -> tuple[Record, bool]:
    """Return the revised record, and whether its tests have just been answered.

    `given` is the assignment's definition, as read from `options.scheme`.
    """
    old = book.record
    settings = _with_files(_settings(old.settings, options, book.folder), book, options, given)
    settings = check_origins(settings, book.evidence, options)
    trust_unconfined(book.folder, settings)
    scheme, record = scheme_of(settings, book.evidence), replace(old, settings=settings)
    if settings.hunt and options.hunt and not assignment_for(scheme).can_hunt:
        warn("--hunt has no inputs to try: it needs a `model`, and cases or a `generator`")
    if settings.case_files and options.seed is not None and not options.cases:
        warn("the seed is unused while there are cases from a folder; --clear cases drops them")
    runs_all = book.has_outdated_rules or options.rerun is True
    if is_answered := runs_all or _sources(settings) != _sources(old.settings):
        before = scheme_of(old.settings, book.evidence) if old.tests else None
        log_provided_files(scheme)
        record = answered(record, scheme, _kept_cases(old, before, settings, scheme), ask, warn)
    record = replace(record, tests=_voided(record.tests, old, options, warn))
    if is_answered and not runs_all and before and _model_of(before) == _model_of(scheme):
        # Stored observations will be judged by the new answers, so an unchanged model solution must
        # still give the same ones.
        now = {(t.group_name, t.input, t.rules): t.answer for t in record.tests if not t.is_void}
        drifted = [
            t for t in old.tests if now.get((t.group_name, t.input, t.rules), t.answer) != t.answer
        ]
        if drifted and scheme.has_model:
            ask(check_the_model, scheme, drifted, settings.confined)
    return record, is_answered


def _sources(settings: Settings) -> tuple[object, ...]:
    return settings.scheme, settings.scheme_files, settings.case_files, settings.seed


def _model_of(scheme: Scheme) -> list[object]:
    """Return everything that decides what the model solution does with a case."""
    assignment = assignment_for(scheme)
    setup = assignment.setup(confined=True)
    return [scheme.model_files, setup.commands, setup.prelude, setup.echo, setup.provided]


def _kept_cases(
    old: Record, before: Scheme | None, settings: Settings, scheme: Scheme
) -> dict[str, str] | None:
    """Return the cases generated last time, since a later release might generate different ones."""
    if not before or settings.case_files or settings.seed != old.settings.seed:
        return None
    hooks = [(each.assignment, each.files.get(each.assignment)) for each in (before, scheme)]
    drawn = {case.name: case.text for case in old.cases if case.is_drawn}
    are_whole = not any("#" in name for name in drawn)  # and not the single calls of a case
    return drawn if drawn and are_whole and hooks[0] == hooks[1] else None


def _with_files(
    settings: Settings, book: Gradebook, options: Options, given: Definition | None
) -> Settings:
    """Store a complete copy of the assignment's folder and of the cases, if they were given."""
    if book.has_outdated_rules:
        settings = replace(settings, may_guess=True)
    if options.cases:
        if not (cases := read_cases(options.cases)):
            raise GraderError(f"{options.cases} holds no test case")
        settings = replace(settings, case_files=book.evidence.add_files(cases))
    if not given and settings.scheme and "scheme" not in options.clear:
        return settings
    text, files, path, _ = given or read_definition("maze")
    key = book.evidence.add_files(files) if files else None
    return replace(
        settings,
        scheme=text,
        scheme_files=key,
        may_guess=settings.may_guess and (text, key) == (settings.scheme, settings.scheme_files),
        scheme_paths=_with_paths(settings.scheme_paths, path),
    )


def _settings(old: Settings, options: Options, folder: Path) -> Settings:
    cleared = (name for option in options.clear for name in _SETTINGS_OF.get(option, ()))
    changes: dict[str, Any] = {name: getattr(Settings(), name) for name in cleared}
    for name in "timeout", "hunt", "fresh", "confined":
        if (value := getattr(options, name)) is not None:
            changes[name] = value
    if options.seed is not None:
        changes["seed"] = str(options.seed)
    if options.deadline:
        changes |= _deadline(options.deadline)
    settings = replace(old, **changes)
    others = folder, options.cases, options.roster, *options.adjustments
    return replace(
        settings,
        # The seed is random so that students cannot know it, and is kept so that a regrading has
        # the same cases.
        seed=settings.seed or str(secrets.randbits(64)),
        batch_paths=_with_paths(old.batch_paths, options.submissions),
        other_paths=_with_paths(old.other_paths, *others),
    )


def _deadline(time: datetime) -> dict[str, object]:
    at_its_offset = time.replace(tzinfo=timezone(time.utcoffset() or timedelta()))
    zone = getattr(time.tzinfo, "key", None) or ""
    return {"deadline": at_its_offset, "zone": zone, "is_deadline_pulled": False}


def _with_paths(known: tuple[str, ...], *paths: Path | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*known, *(os.path.abspath(path) for path in paths if path)]))


def _voided(tests: list[StoredTest], old: Record, options: Options, warn: Warn) -> list[StoredTest]:
    """Flag the void tests. Earlier voids are kept, since dropping one would lower marks."""

    def identity(test: StoredTest) -> tuple[str, str, str]:
        return test.case_name, test.group_name, test.input

    void = set() if "void" in options.clear else {identity(t) for t in old.tests if t.is_void}
    for case in sorted({case for case, _, _ in void - set(map(identity, tests))}):
        warn(f"the void case {case} has changed or gone, so it is no longer void")
    for name in options.void:
        void.update(map(identity, named_tests(name, tests)))
    return [replace(test, is_void=identity(test) in void) for test in tests]


def named_tests(name: str, tests: list[StoredTest], *, or_both: bool = False) -> list[StoredTest]:
    """Find tests by a case's name or file, by `CASE:GROUP`, or by a test's number.

    A number that is also a case's name is refused, unless `or_both` is true.
    """
    by_case = [test for test in tests if name in (test.case_name, _full_name(test))]
    file = name.removeprefix("cases/").removesuffix(".txt").removesuffix(".tex")
    by_case = by_case or [test for test in tests if test.case_name.partition("#")[0] == file]
    by_case = by_case or [test for test in tests if _is_part_of(name, test.case_name)]
    by_number = [test for test in tests if name == str(test.number)]
    found = list(dict.fromkeys([*by_case, *by_number]))
    if by_case and by_number and by_case != by_number and not or_both:
        choices = " or ".join(map(_full_name, found))
        raise GraderError(f"{name} is both a case and a test's number; say {choices}")
    if not found:
        cases = ", ".join(dict.fromkeys(test.case_name for test in tests))
        raise GraderError(f"there is no case {name!r}; there are {cases}")
    return found


def sole_name(test: StoredTest, tests: list[StoredTest]) -> str:
    """Return the plainest name by which `named_tests` finds this test and no other."""
    for name in filter(str.isprintable, [test.case_name, _full_name(test)]):
        with suppress(GraderError):
            if named_tests(name, tests) == [test]:
                return name
    return str(test.number)


def _is_part_of(name: str, case: str) -> bool:
    """Return whether `name` is the file, class or function of a test like `a.py::T::test_b[1]`."""
    whole = f"::{case}::", f"::{case.partition('[')[0]}::"
    return "::" in case and any(f"::{name}::" in each for each in whole)


def _full_name(test: StoredTest) -> str:
    return f"{test.case_name}:{test.group_name}"
