"""A gradebook together with its assignment: all that marks, feedback and exports are made from."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path

from .._assignment.loading import assignment_for
from .._core.faults import flags_of_import, flags_of_test
from .._core.runs import Files, Observation
from .._core.verdicts import IMPORT_TEST, Test
from .._marks import rules as _marks
from .._marks.rules import Results, Row, Worth
from .._store import keys
from .._store.book import FILE, Gradebook, open_gradebook
from .._store.evidence import Evidence, Judged
from .._store.record import Record
from .._util.errors import GraderError
from .enrolment import roll_of
from .rules import scheme_of


class Graded:
    def __init__(self, record: Record, evidence: Evidence, *, may_add: bool) -> None:
        """Unless `may_add`, it writes nothing, not even the verdicts that it works out."""
        self.record, self.evidence, self._may_add = record, evidence, may_add
        settings = record.settings
        self.assignment = assignment_for(scheme_of(settings, evidence), confined=settings.confined)
        self.scheme = self.assignment.scheme
        self.cases = {case.name: case.text for case in record.cases}
        self.tests = [
            Test(test.case_name, self.assignment.trial(test.group_name, test.input), test.expected)
            for test in record.tests
        ]
        self.worth = Worth(self.scheme, [test.group for test in self.tests], self.assignment.parts)
        hidden = *settings.batch_paths, *settings.other_paths, *settings.scheme_paths
        self.setup = self.assignment.setup(confined=settings.confined, hidden=hidden)

        self._all_tests = [IMPORT_TEST, *self.tests]
        self._trial_keys = [
            keys.trial_key(self.setup, test.trial, fresh=settings.fresh) for test in self._all_tests
        ]
        self.verdicts_key = keys.verdicts_key(self.scheme, self._all_tests, self._trial_keys)
        self.trials = {
            k: test.trial for k, test in zip(self._trial_keys, self._all_tests, strict=True)
        }
        self._key_of = {
            test.trial: key for test, key in zip(self._all_tests, self._trial_keys, strict=True)
        }
        self.hunt_key = keys.hunt_key(self.setup, self.scheme)
        self._judge = lru_cache(1 << 14)(self._judge_anew)  # most submissions answer alike
        self._observed = lru_cache(1)(evidence.observed)

    @cached_property
    def rows(self) -> list[Row]:
        return _marks.rows(self.record, self.scheme, self.worth, self.results)

    def rows_so_far(self, pending: Set[int]) -> list[Row]:
        """While the files that are `pending` are still being tested."""

        def results(files: int) -> Results:
            return Results(is_pending=True) if files in pending else self.results(files)

        return _marks.rows(self.record, self.scheme, self.worth, results)

    def row(self, who: str) -> Row:
        found = roll_of(self.record).find(who)
        return next(row for row in self.rows if row.submission == found)

    def files(self, row: Row) -> Files:
        return self.evidence.files(row.files) if row.files else {}

    def observation_id(self, row: Row, test: Test) -> int:
        """For a row that has been run."""
        return self._observed(row.files or 0)[self._key_of[test.trial]]

    def observations(self, files: int) -> list[Observation]:
        """Of files that have been run: at import, and then in each test."""
        observed = self.evidence.observed(files)
        return [self.evidence.observation(observed[key]) for key in self._trial_keys]

    def untried(self, files: int) -> list[int]:
        """The keys of the trials that these files have yet to be run on."""
        if self.evidence.verdicts(files, self.verdicts_key):
            return []
        observed = self.evidence.observed(files)
        return [key for key in self.trials if key not in observed]

    def results(self, files: int) -> Results:
        hunt = self.evidence.hunt(files, self.hunt_key)
        if not (verdicts := self.evidence.verdicts(files, self.verdicts_key)):
            if self.untried(files):
                return Results(hunt=hunt)
            observed = self.evidence.observed(files)
            verdicts = tuple(
                self._judge(i, observed[key]) for i, key in enumerate(self._trial_keys)
            )
            if breach := self.assignment.breach(self.evidence.files(files)):
                verdicts = Judged((), verdicts[0].flags | {breach}), *verdicts[1:]
            if self._may_add:
                self.evidence.add_verdicts(files, self.verdicts_key, verdicts)
        return Results(verdicts[1:], verdicts[0].flags, hunt)

    def _judge_anew(self, index: int, key: int) -> Judged:
        test, observation = self._all_tests[index], self.evidence.observation(key)
        if test is IMPORT_TEST:
            return Judged((), flags_of_import(observation))
        verdict = self.assignment.judge(test, observation)
        return Judged(verdict.passed, flags_of_test(observation, verdict))


@contextmanager
def open_finished(folder: Path, *, to_change: bool = False) -> Iterator[Gradebook]:
    with open_gradebook(folder, to_change=to_change) as book:
        again = f"`mazemark grade --out {folder}`"
        if book.damage:
            raise GraderError(f"{folder / FILE} is damaged; {again} repairs it")
        if not book.record.settings.is_finished:
            raise GraderError(f"the last run in {folder} has not finished; {again} carries on")
        yield book


@contextmanager
def open_graded(folder: Path) -> Iterator[Graded]:
    """A finished grading, to read."""
    with open_finished(folder) as book:
        yield Graded(book.record, book.evidence, may_add=False)
