"""Collecting a group's tests, and trying them on the model or on a stand-in for it.

Anything that would cost every student marks is reported here as an error: a file that cannot be
collected, a missing library, an action that the sandbox blocks, or a random score.
"""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ..._core.answers import Answer, Rules, SuiteTest
from ..._core.notebooks import place_of
from ..._core.runs import Observation, Raised, Trial
from ..._core.source import imported_modules, module_file
from ..._core.suites.plans import COLLECTING, Collected, Report, name_in, read_report
from ..._core.suites.running import ObstacleError
from ..._core.verdicts import Test
from ..._util.errors import GraderError, Warn
from ..._util.mistakes import Mistakes
from ..._util.phrases import listed
from ..feeds.suites import SuiteFeed
from ..folder import is_public
from ..model import Model
from ..paths import matching
from ..scheme import SCHEME_FILE
from .cutting import first_line
from .files import SuiteFile, python_in
from .obstacles import obstacles
from .solutions import solutions_inside
from .stand_ins import skips_by_the_students_code, stand_ins
from .titles import in_words, titles_of

if TYPE_CHECKING:
    from ..assignment import Assignment

_MOST_TESTS = 5_000
_STAND_IN_SECONDS = 2
_SEEDS_FOR_SCORES = 4
_PASSES = "(the test passes)"
_UNCONFINED = "Change that test, or mark with --no-sandbox"


def suite_tests(assignment: "Assignment", feed: SuiteFeed, warn: Warn) -> list[Test]:
    found, mistakes = list[tuple[str, SuiteTest]](), Mistakes()
    for file in feed.files.values():
        try:
            found += _FileCollector(assignment, feed, file, warn).tests()
        except GraderError as error:
            mistakes.append(str(error))
    mistakes.raise_any()
    if len(found) > _MOST_TESTS:
        raise GraderError(f"{SCHEME_FILE}: `groups.{feed.name}`: more than {_MOST_TESTS:,} tests")
    usual_weight = "0" if any(about.weight for _, about in found) else "1"
    tests, files_with = [], Counter(title for title, _ in {(a.title, a.file) for _, a in found})
    for case, about in found:
        if files_with[about.title] > 1:
            stem = in_words(PurePosixPath(about.file).stem)
            about = replace(about, title=f"{stem}: {about.title[:1].lower()}{about.title[1:]}")
        rules = Rules(suite=replace(about, weight=about.weight or usual_weight))
        code = feed.files[about.file].code_of(name_in(about.key))
        tests.append(Test(case, feed.trial_for(code, rules), _PASSES, Answer(), rules))
    if not any(Decimal(test.rules.weight) for test in tests):
        raise GraderError(f"every test in {listed(list(feed.files))} is worth 0")
    return tests


class _FileCollector:
    """A trial run of one test file, which finds its tests and checks that they are usable."""

    def __init__(
        self, assignment: "Assignment", feed: SuiteFeed, file: SuiteFile, warn: Warn
    ) -> None:
        self._assignment, self._feed, self._file, self._warn = assignment, feed, file, warn
        self._path, self._has_model = file.path, assignment.scheme.has_model
        self._codes = python_in(file.kind, file.sources)
        self._seconds: float | None = None

    def tests(self) -> Iterator[tuple[str, SuiteTest]]:
        """Yield each test with its case's name. A test with no weight of its own has weight ""."""
        for why in () if self._has_model else self._obstacles():
            remedy = f". {_UNCONFINED}" if "sandbox" in why else ". Change or leave out that test"
            raise GraderError(f"{self._path} {why}{remedy}")
        try:
            collected, reports = self._tried()
            counted = self._counted(collected, reports)
            public, secret_lines = self._public_part(collected, counted)
            self._refuse_stale_output(counted)
        except ObstacleError as error:
            raise GraderError(f"{error}. {self._remedy(str(error))}") from None
        allowed = tuple(sorted({n for report in reports.values() for n in report.changed.split()}))
        for test, title in zip(counted, titles_of(self._file, counted, public), strict=True):
            is_open = test.key in public
            about = SuiteTest(self._path, test.key, title, self._weight(test), is_open, test.number)
            about = replace(
                about,
                visibility=self._visibility(test),
                hidden_message=test.hidden_message,
                secret_lines=secret_lines if is_open else (),
                is_beside_secrets=is_open and len(public) < len(collected),
                allowed=allowed,
            )
            yield self._case(test), about

    def _obstacles(self) -> Iterator[str]:
        return obstacles(self._codes, confined=self._assignment.confined)

    def _remedy(self, error: str) -> str:
        if "ModuleNotFoundError" not in error:
            return _UNCONFINED if "refused" in error else "No student has been marked"
        return (
            "If that is a library, install it. If students hand it in, name it with --module, or"
            f" under `other_modules` in {SCHEME_FILE}"
        )

    # Running

    def _subject(self, seed: int = 0) -> Model:
        """Return the model, or else a stand-in for it."""
        return (
            self._assignment.authority.new_model(seed) if self._has_model else self._stand_in(seed)
        )

    def _stand_in(self, seed: int = 0) -> Model:
        assignment = self._assignment
        setup = assignment.setup(confined=assignment.confined)
        codes = [*self._codes, *self._feed.helper_code(self._feed.companions(self._path))]
        return Model(setup, assignment.as_run(stand_ins(codes, assignment.scheme.modules)), seed)

    def _tried(self) -> tuple[list[Collected], dict[str, Report]]:
        subject, start = self._subject(), time.monotonic()
        with subject.kept_running():
            collected = self._collected(subject, self._feed.survey_trial(self._path, COLLECTING))
            quick = time.monotonic() - start + _STAND_IN_SECONDS
            self._seconds = None if self._has_model else quick
            reports = {test.key: self._report(subject, test) for test in collected}
        return collected, reports

    def _collected(self, subject: Model, trial: Trial) -> list[Collected]:
        seen = subject.run(trial)
        if not (seen.written or "").startswith("["):
            why = self._failure(seen)
            if not self._has_model and "need a value from the students' code" in why:
                why += f"; give it a `model`, with `mazemark init --from {self._path} --model FILE`"
            raise GraderError(f"the tests in {self._path} cannot be collected: {why}")
        tests = [Collected(*fields) for fields in json.loads(seen.written or "")]
        if not tests:
            raise GraderError(f"{self._path} has no test")
        return tests

    def _report(self, subject: Model, test: Collected) -> Report:
        seen = subject.run(self._feed.survey_trial(self._path, test.key), self._seconds)
        report, where = read_report(seen.written), self._where(test)
        if report.lacking:
            raise GraderError(
                f"{where} needs {report.lacking}, which pytest does not find. Install its plugin,"
                " and if that is not enough, name it under `pytest_plugins` in conftest.py"
            )
        if report.status == "skipped" and "could not import" in report.message:
            raise GraderError(f"{where} {report.message}; install that library")
        for module in self._assignment.scheme.modules:
            name = module_file(module).rpartition("/")[2]
            if lost := re.search(
                rf"^FileNotFoundError.*'((?:.*/)?{re.escape(name)})'", report.message
            ):
                raise GraderError(
                    f"{where} looks for {lost[1]}, but students' work is laid out as"
                    f" {module_file(module)}. Give that path as --module, or as `module`"
                )
        is_whole = not report.score or _is_at_least(report.score, self._weight(test))
        has_failed = report.status not in ("passed", "skipped")
        if seen.refused and (has_failed or not self._has_model):
            raise GraderError(
                f"{where} is refused this by the sandbox: {seen.refused[0]}. {_UNCONFINED}"
            )
        if report.score and not is_whole:
            self._refuse_chance([test], {test.key: report})
        if self._has_model and (has_failed or not is_whole):
            why = self._failure(seen) if has_failed else f"it scores only {report.score}"
            why += "".join(f"; the file {obstacle}" for obstacle in [*self._obstacles()][:1])
            raise GraderError(
                f"{where} fails on the model: {why}. Correct the test or the model, or remove that"
                " test"
            )
        return report

    def _where(self, test: Collected) -> str:
        cell = "".join(
            f", cell {cell.number}" for cell in self._file.cells if cell.name == test.key
        )
        return f"{self._path}{cell}: the test {test.name}"

    def _failure(self, seen: Observation) -> str:
        report = read_report(seen.written)
        if seen.ending != "exit":
            return f"it exceeds a limit ({seen.ending})"
        sides = f"it gives {report.observed}, not {report.expected}" if report.expected else ""
        files = self._assignment.scheme.model_files
        places = (place_of(files, *at[:2]) for at in (seen.cell_error or Raised("", "")).frames[:1])
        cell = "".join(f"{place} raises {seen.cell_error}" for place in places)
        said = report.line, sides, str(seen.raised or report.message), report.values, cell
        return " ".join("; ".join(filter(None, said)).split())[:600] or "its process ends early"

    def _varying_tests(self, tests: list[Collected], reports: dict[str, Report]) -> list[Collected]:
        """Return the tests whose score or leaderboard value is not the same in every run."""
        varying = []
        for seed in range(1, 1 + _SEEDS_FOR_SCORES) if tests else ():
            with (subject := self._subject(seed)).kept_running():
                for test in tests:
                    trial = self._feed.survey_trial(self._path, test.key)
                    now, was = (
                        read_report(subject.run(trial, self._seconds).written),
                        reports[test.key],
                    )
                    varying += [test] * ((now.score, now.ranking) != (was.score, was.ranking))
        return varying

    def _refuse_chance(self, tests: list[Collected], reports: dict[str, Report]) -> None:
        for test in self._varying_tests(tests, reports):
            raise GraderError(
                f"{self._path}: the test {test.name} scores at random: the same code gets another"
                " score in another run"
            )

    def _refuse_stale_output(self, tests: list[Collected]) -> None:
        """Refuse a test that passes only because of a file left by an earlier run of the tests."""
        scheme, companions = self._assignment.scheme, self._feed.companions(self._path)
        data = companions.named - {*matching(scheme.files, scheme.provided), companions.settings}
        for test in tests if self._file.kind == "python" else ():
            code = self._file.code_of(test.name)
            read = [n for n in sorted(data) if n.rpartition("/")[2] in code and n[-3:] != ".py"]
            if read and re.search(r"open\(|read_(text|bytes|csv)|exists|isfile|is_file", code):
                trial = self._feed.survey_trial(self._path, test.key)
                seen = self._stand_in().run(trial, self._seconds)
                if read_report(seen.written).status == "passed":
                    raise GraderError(
                        f"{self._path}: the test {test.name} passes for code that does nothing,"
                        f" given {listed(read)}. If students' code must write that, or they hand it"
                        " in, delete your copy. If not, list it under `provided` in a folder from"
                        " `mazemark init`"
                    )

    # What counts, and what is public

    def _counted(self, tests: list[Collected], reports: dict[str, Report]) -> list[Collected]:
        ranked = [test for test in tests if test.leaderboard]
        skipped = [test for test in tests if reports[test.key].status == "skipped"]
        modules = self._assignment.scheme.modules
        if skipped and not self._has_model and skips_by_the_students_code(self._file.tree, modules):
            skipped = [test for test in skipped if _always_skips(self._file.code_of(test.name))]
        if len(ranked) == len(tests):
            how = "scores at random, and " if self._varying_tests(ranked, reports) else ""
            raise GraderError(f"{self._path} {how}only fills a leaderboard, which gives no marks")
        if not (counted := [test for test in tests if test not in ranked and test not in skipped]):
            raise GraderError(f"{self._path} has no test that is not skipped")
        for why, some in ("only fill a leaderboard", ranked), ("are skipped", skipped):
            if some:
                names = listed(list(dict.fromkeys(test.name for test in some)))
                self._warn(f"{self._path}: these tests {why}, so they earn no marks: {names}")
        return counted

    def _weight(self, test: Collected) -> str:
        weight = str(self._file.points.get(test.key, test.weight))
        if weight and not (_is_at_least(weight, "0") and _is_at_least("10000", weight)):
            raise GraderError(
                f"{self._path}: the test {test.name} is worth {weight!r}, which is not a number"
                " from 0 to 10,000"
            )
        return weight and f"{round(Decimal(weight), 9).normalize():f}"

    def _visibility(self, test: Collected) -> str:
        if "gradescope_utils" not in imported_modules(self._file.sources.get("", "")):
            return test.visibility
        return test.visibility or self._feed.group.visibility

    def _public_part(
        self, tests: list[Collected], counted: list[Collected]
    ) -> tuple[set[str], tuple[int, ...]]:
        """Return the keys of the public tests, and the lines at which the secret ones begin."""
        file = self._file
        if file.kind == "nbgrader":
            shown = file.public_sources(())
            return {test.key for test in tests if shown[test.key] == file.sources[test.key]}, ()
        is_a_template = file.kind == "doctest" and f"/{file.path}".endswith(
            f"/{module_file(self._feed.module)}"
        )
        is_open = is_public(file.path) or is_a_template
        public = {
            test.key
            for test in tests
            if self._visibility(test) == "visible" or (is_open and not self._visibility(test))
            if not test.hidden_message
        }
        secret = [file.function(test.name) for test in tests if test.key not in public]
        if not public:
            return public, ()
        lines = tuple(sorted({first_line(node) for node in secret if node}))
        solutions = self._feed.solutions(file.path, lines)
        solutions += () if is_open else solutions_inside(file.public_sources(lines)[""])
        if solutions:
            why = f"its public tests need {listed(solutions)}, which seems to be a solution"
        elif secret and not self._is_whole_without(lines, public, counted):
            why = "its hidden tests cannot be cut out of it"
        else:
            return public, lines
        self._warn(f"{file.path}: {why}, so all its tests are secret")
        return set(), ()

    def _is_whole_without(
        self, secret_lines: tuple[int, ...], public: set[str], counted: list[Collected]
    ) -> bool:
        """Return whether the cut file has exactly the public tests, and any model passes them."""
        plan, subject = self._feed.plan(self._path, secret_lines).as_text(), self._subject()

        def trial(step: str) -> Trial:
            return replace(self._feed.survey_trial(self._path, step), prepared=plan)

        with subject.kept_running(), suppress(GraderError):
            keys = (test.key for test in counted if test.key in public and self._has_model)
            listed_keys = {test.key for test in self._collected(subject, trial(COLLECTING))}
            reports = (read_report(subject.run(trial(key)).written) for key in keys)
            return listed_keys == public and all(report.status == "passed" for report in reports)
        return False

    def _case(self, test: Collected) -> str:
        """Return a test's name, in pytest's style."""
        own = (
            "" if test.key.endswith(" 1") or test.key == test.name else test.key.rpartition(" ")[2]
        )
        parameters = test.parameters or own
        return f"{self._path}::{test.name}" + (f"[{parameters}]" if parameters else "")


def _always_skips(code: str) -> bool:
    return "skip" in code.lower() and not re.search(r"(?i)\b(if|try)\b|skipif|skipunless", code)


def _is_at_least(number: str, other: str) -> bool:
    try:
        return Decimal(number) >= Decimal(other or 0)
    except InvalidOperation:
        return False
