"""Storing an assignment's cases and expected answers in the record, and reading them back."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from .._assignment.assignment import Assignment
from .._assignment.folder import with_cases
from .._assignment.loading import assignment_for
from .._assignment.parsing import parse_scheme
from .._assignment.paths import matching
from .._assignment.proving import check_stored_answers
from .._assignment.scheme import Scheme
from .._core.answers import Answer, Rules
from .._core.verdicts import Test
from .._sandbox import confinement
from .._store.documents import from_json, to_bytes
from .._store.evidence import Evidence
from .._store.record import Case, Record, Settings, StoredTest
from .._util.errors import Warn

_log = logging.getLogger(__name__)

Ask = Callable[..., Any]
"""A function that calls another where the submissions run, which may be on another machine."""


def ask_here(function: Callable[..., Any], *arguments: object) -> Any:
    return function(*arguments)


def scheme_of(settings: Settings, evidence: Evidence) -> Scheme:
    files = evidence.files(settings.scheme_files) if settings.scheme_files else {}
    if settings.case_files:
        files = with_cases(files, evidence.files(settings.case_files))
    return parse_scheme(settings.scheme, settings.timeout, files=files)


def with_totals(scheme: Scheme, tests: Sequence[StoredTest]) -> Scheme:
    """Give each suite that states no `marks` the sum of its tests' weights."""
    return scheme.counted((test.group_name, from_json(test.rules, Rules)) for test in tests)


def stored_tests(tests: Sequence[Test]) -> list[StoredTest]:
    return [
        StoredTest(
            number,
            test.case,
            test.group,
            test.trial.input,
            test.expected,
            answer=to_bytes(test.answer).decode(),
            rules=to_bytes(test.rules).decode(),
        )
        for number, test in enumerate(tests, 1)
    ]


def restored_test(assignment: Assignment, stored: StoredTest) -> Test:
    answer, rules = from_json(stored.answer, Answer), from_json(stored.rules, Rules)
    trial = assignment.trial(stored.group_name, stored.input, answer, rules)
    return assignment.with_its_files(Test(stored.case_name, trial, stored.expected, answer, rules))


def answered(
    record: Record, scheme: Scheme, drawn: dict[str, str] | None, ask: Ask, warn: Warn
) -> Record:
    """Return the record with new cases and tests. If `drawn` is `None`, draw from the seed."""
    cases, tests, withheld, warnings = ask(_answer, scheme, record.settings, drawn)
    for warning in warnings:
        warn(warning)
    if withheld and (scheme.with_cases or any(map(_is_a_public_suite_test, tests))):
        _log.info("Provided to secret tests only: %s", ", ".join(withheld))
    settings = replace(record.settings, withheld=withheld)
    return replace(record, settings=settings, cases=cases, tests=tests)


def _is_a_public_suite_test(test: StoredTest) -> bool:
    about = from_json(test.rules, Rules).suite
    return bool(about and about.is_public)


def _answer(
    scheme: Scheme, settings: Settings, drawn: dict[str, str] | None
) -> tuple[list[Case], list[StoredTest], tuple[str, ...], list[str]]:
    if settings.confined and (scheme.has_model or scheme.with_cases != scheme.tested):
        confinement.require()
    assignment, warnings = assignment_for(scheme, confined=settings.confined), list[str]()
    if drawn is None:
        drawn = {} if settings.case_files else assignment.built_in_cases(int(settings.seed))
    tests = assignment.marking_tests(drawn, warnings.append, may_guess=settings.may_guess)
    cases = [Case(case.name, case.text, not case.stem) for case in assignment.cases(drawn)]
    cases += {t.case: Case(t.case, t.trial.input) for t in tests if t.rules.suite}.values()
    return cases, stored_tests(tests), assignment.withheld, warnings


def check_the_model(scheme: Scheme, tests: list[StoredTest], confined: bool) -> None:
    """Raise `GraderError` unless the model solution still passes these tests, void ones aside."""
    assignment = assignment_for(scheme, confined=confined)
    check_stored_answers(assignment, (restored_test(assignment, t) for t in tests if not t.is_void))


def log_provided_files(scheme: Scheme) -> None:
    for title, names in (
        ("Provided", list(assignment_for(scheme).always_provided)),
        ("Provided if imported", matching(scheme.files, scheme.if_imported)),
    ):
        if names:
            _log.info("%s: %s", title, ", ".join(names))
