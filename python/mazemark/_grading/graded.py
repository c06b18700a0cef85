"""A gradebook together with its assignment: all that marks, feedback and exports are made from."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path

from .. import _marks
from .._errors import GraderError
from .._gradebook import keys
from .._gradebook.book import FILE, open_gradebook
from .._gradebook.evidence import Evidence, Judged
from .._gradebook.record import Record
from .._marks import Results, Row, Worth
from .._model import IMPORT_TEST, Test
from .._running.model import Files, Trial
from .._setting.faults import flags_of_import, flags_of_test
from .enrolment import roll_of
from .rules import assignment_of


class Graded:
    def __init__(self, record: Record, evidence: Evidence, *, may_add: bool) -> None:
        """Unless `may_add`, it writes nothing, not even the verdicts that it works out."""
        self.record, self.evidence, self._may_add = record, evidence, may_add
        settings = record.settings
        self.assignment = assignment_of(settings)
        self.scheme = self.assignment.scheme
        self.cases = {case.name: case.text for case in record.cases}
        self.tests = [
            Test(test.case_name, Trial(test.group_name, test.input), test.expected)
            for test in record.tests
        ]
        self.worth = Worth(self.scheme, [test.group for test in self.tests], self.assignment.parts)
        hidden = *settings.batch_paths, *settings.other_paths
        self.setup = self.assignment.setup(confined=settings.confined, hidden=hidden)

        self._all_tests = [IMPORT_TEST, *self.tests]
        self._trial_keys = [
            keys.trial_key(self.setup, test.trial, fresh=settings.fresh) for test in self._all_tests
        ]
        self._test_keys = [keys.test_key(self.scheme, test) for test in self._all_tests]
        self._verdicts = list(map(evidence.verdicts, self._test_keys))
        self.trials = {
            k: test.trial for k, test in zip(self._trial_keys, self._all_tests, strict=True)
        }
        self.hunt_key = keys.hunt_key(self.setup, self.scheme)

    @cached_property
    def rows(self) -> list[Row]:
        return _marks.rows(self.record, self.scheme, self.worth, self.results)

    def row(self, who: str) -> Row:
        found = roll_of(self.record).find(who)
        return next(row for row in self.rows if row.submission == found)

    def files(self, row: Row) -> Files:
        return self.evidence.files(row.files) if row.files else {}

    def results(self, files: int) -> Results:
        observed, hunt = self.evidence.observed(files), self.evidence.hunt(files, self.hunt_key)
        try:
            observations = [observed[key] for key in self._trial_keys]
        except KeyError:
            return Results([], [], hunt=hunt)
        at_import, *verdicts = [
            known.get(observation) or self._judge(index, observation)
            for index, known, observation in zip(count(), self._verdicts, observations)
        ]
        return Results(observations[1:], verdicts, observations[0], at_import.flags, hunt)

    def _judge(self, index: int, key: int) -> Judged:
        test, observation = self._all_tests[index], self.evidence.observation(key)
        if test is IMPORT_TEST:
            judged = Judged((), flags_of_import(observation))
        else:
            verdict = self.assignment.judge(test, observation)
            judged = Judged(verdict.passed, flags_of_test(observation, verdict))
        if self._may_add:
            self.evidence.add_verdict(self._test_keys[index], key, judged)
        return judged


@contextmanager
def open_graded(folder: Path) -> Iterator[Graded]:
    """A finished grading, to read."""
    with open_gradebook(folder) as book:
        again = f"`mazemark grade --out {folder}`"
        if book.damage:
            raise GraderError(f"{folder / FILE} is damaged; {again} repairs it")
        if not book.record.settings.is_finished:
            raise GraderError(f"the last run in {folder} has not finished; {again} carries on")
        yield Graded(book.record, book.evidence, may_add=False)
