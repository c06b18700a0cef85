"""A gradebook together with its assignment, from which marks, feedback and exports are made."""

from collections.abc import Set
from dataclasses import replace
from functools import cached_property, lru_cache

from .._assignment.loading import assignment_for
from .._core.faults import flags_of_import, flags_of_test
from .._core.runs import Files, Observation
from .._core.verdicts import IMPORT_TEST, Finding, Test
from .._marks.rules import Results, Row, Worth, rows
from .._store import keys
from .._store.evidence import Evidence, Judged, Verdicts
from .._store.record import Poll, Record
from .answering import restored_test, scheme_of, with_totals
from .enrolment import roll_of


class Graded:
    def __init__(
        self, record: Record, evidence: Evidence, *, may_add: bool, no_sandbox: bool = False
    ) -> None:
        """Load the assignment and tests. New verdicts are stored only if `may_add` is true."""
        self.record, self.evidence, self._may_add = record, evidence, may_add
        settings = record.settings
        self.scheme = with_totals(scheme_of(settings, evidence), record.tests)
        confined = settings.confined and not no_sandbox
        self.assignment = assignment_for(self.scheme, confined=confined)
        self.assignment.withhold(settings.withheld)
        self.cases = {case.name: case.text for case in record.cases}
        self.tests = [restored_test(self.assignment, test) for test in record.tests]
        void = {index for index, test in enumerate(record.tests) if test.is_void}
        self.assignment.use_tests(self.tests, void)
        self.worth = Worth(self.scheme, self.tests, self.assignment.parts)
        hidden = *settings.batch_paths, *settings.other_paths, *settings.scheme_paths
        hidden += tuple(evidence.paths)  # as the gradebook may have been moved
        self.setup = self.assignment.setup(confined=settings.confined, hidden=hidden)

        self.all_tests = [IMPORT_TEST, *self.tests]
        self.trial_keys = keys.trial_keys(self.setup, self.all_tests, fresh=settings.fresh)
        self.verdicts_key = keys.verdicts_key(self.assignment, self.all_tests, self.trial_keys)
        self.hunt_key = keys.hunt_key(self.assignment, self.setup)
        self.unpolled_key = keys.unpolled_key(self.assignment, self.hunt_key)
        self.setup = replace(self.setup, confined=confined)  # the keys stay as they were stored
        self.poll = settings.poll if settings.poll.hunt == self.hunt_key else Poll()
        keyed = list(zip(self.trial_keys, self.all_tests, strict=True))
        self.trials = {key: test.trial for key, test in keyed}
        self._key_of = {test.trial: key for key, test in keyed}
        self._judge = lru_cache(1 << 14)(self._judge_anew)  # most submissions give the same answers

    @cached_property
    def rows(self) -> list[Row]:
        return rows(self.record, self.scheme, self.worth, self.results)

    @cached_property
    def offered_rows(self) -> dict[str, Row]:
        """The row that each suggested mend would give, by submission.

        Tutors' mends are left out.
        """
        mends = self.record.current_mends().values()
        offers = [m for m in mends if m.mended and m.searched is not None and not m.is_accepted]
        record = self.record.accepting(offers)
        found = rows(record, self.scheme, self.worth, self.results) if offers else []
        return {row.submission: row for row in found if row.mend}

    def rows_so_far(self, pending: Set[int]) -> list[Row]:
        """Return the rows while the files that are `pending` are still being tested."""

        def results(files: int) -> Results:
            return Results(is_pending=True) if files in pending else self.results(files)

        return rows(self.record, self.scheme, self.worth, results)

    def row(self, who: str) -> Row:
        found = roll_of(self.record).find(who)
        return next(row for row in self.rows if row.submission == found)

    def files(self, row: Row) -> Files:
        return self.evidence.files(row.files) if row.files else {}

    def observation_id(self, row: Row, test: Test) -> int:
        """Return the id of a row's observation in a test. The row must have been run."""
        return self.evidence.observation_id(row.files or 0, self._key_of[test.trial])

    def observations(self, files: int) -> list[Observation]:
        """Return the stored observations of these files: the import first, and then each test."""
        observed = self.evidence.observed(files)
        return [self.evidence.observation(observed[key]) for key in self.trial_keys]

    def failed_tests(self, files: int) -> list[Test]:
        """Return the tests that these files have failed, if they have been run."""
        judged = zip(self.tests, self.results(files).verdicts.tests, strict=False)
        return [test for test, verdict in judged if not all(verdict.passed)]

    def untried(self, files: int) -> list[int]:
        """Return the keys of the trials that these files have yet to be run on."""
        if self.evidence.verdicts(files, self.verdicts_key):
            return []
        observed = self.evidence.observed(files)
        return [key for key in self.trials if key not in observed]

    def findings(self, key: int) -> list[Finding]:
        """Return a hunt's stored findings, each with its whole trial."""

        def whole(test: Test) -> Test:
            trial = self.assignment.trial(test.group, test.trial.input, test.answer, test.rules)
            return replace(test, trial=trial)

        stored = self.evidence.findings(key)
        return [f if f.test == IMPORT_TEST else replace(f, test=whole(f.test)) for f in stored]

    def results(self, files: int) -> Results:
        hunt = self.evidence.hunt(files, self.hunt_key)
        if not (verdicts := self.evidence.verdicts(files, self.verdicts_key)):
            if self.untried(files):
                return Results(hunt=hunt)
            observed = self.evidence.observed(files)
            at_import, *tests = (self._judge(i, observed[k]) for i, k in enumerate(self.trial_keys))
            lost_groups, flags = self.assignment.breaches(self.evidence.files(files))
            verdicts = Verdicts(tuple(tests), at_import.flags.union(flags), lost_groups)
            if self._may_add:
                self.evidence.add_verdicts(files, self.verdicts_key, verdicts)
        return Results(verdicts, hunt)

    def _judge_anew(self, index: int, key: int) -> Judged:
        test, observation = self.all_tests[index], self.evidence.observation(key)
        if test is IMPORT_TEST:
            return Judged((), flags_of_import(observation))
        verdict = self.assignment.judge(test, observation)
        return Judged(verdict.passed, flags_of_test(observation, verdict))
