"""The feedback that a student gets on their tests, with the secret cases kept hidden."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from .._core.diagnosis.causes import Failure
from .._core.faults import import_fault
from .._core.runs import Files
from .._core.verdicts import IMPORT_TEST, Finding, Flag, Outcome, Passed
from .._grading.graded import Graded
from .._lms.system import Score
from .._marks.rules import Row, earned
from .._rescue.diffs import unified_diff
from .._util.filenames import natural
from .behind import Behind, not_yet_shown
from .cards import Card, Causes
from .causes import Diagnosis
from .secrecy import without_secrets


class Feedback:
    """The feedback on a grading.

    It reveals nothing of the secret cases unless `show_cases` is set.
    """

    def __init__(self, graded: Graded, *, show_cases: bool) -> None:
        self.graded, self.show_cases = graded, show_cases
        self.void = [index for index, test in enumerate(graded.record.tests) if test.is_void]
        self._diagnosis = Diagnosis(graded.assignment, graded.tests)
        self._judged = lru_cache(1 << 10)(self._judged_anew)  # many submissions fail alike
        self._families: dict[int | None, dict[str, Fraction]] = {}

    def shows(self, index: int) -> bool:
        """Return whether students may see this test's case and answer."""
        return self.show_cases or self.graded.assignment.is_public(self.graded.tests[index].case)

    def title(self, index: int) -> str:
        if (test := self.graded.tests[index]).rules.suite:
            return test.rules.suite.title
        return f"Test {index + 1}: {test.group}" + (f", {test.case}" if self.shows(index) else "")

    def score(self, row: Row, index: int) -> Score:
        parts, passed = self.graded.worth.of_parts[index], row.passed[index]
        about = self.graded.tests[index].rules.suite
        marks = earned(parts, passed), sum(parts, Fraction())
        return Score(self.title(index), all(passed), *marks, number=about.number if about else "")

    def titled_tests(self, row: Row) -> list[Score]:
        """Return the results of the suites' tests, in the order of any `@number`."""
        tests = self.graded.tests if row.passed else []
        scores = [self.score(row, index) for index, test in enumerate(tests) if test.rules.suite]
        return sorted(scores, key=lambda score: (not score.number, natural(score.number)))

    def flags(self, row: Row) -> list[str]:
        """Return the flags that the student sees."""
        return [flag for flag in row.flags if flag != Flag.KNOWN_BUG]

    def mend_diff(self, row: Row) -> str:
        """Return the diff of the row's accepted mend, or an empty string if no mend counts."""
        if not row.mend:
            return ""
        return unified_diff(self.graded.evidence.files(row.mend.original), self.graded.files(row))

    def deduction(self, row: Row) -> Fraction:
        """Return the marks deducted for a mend, which may be fewer than the marker asked for."""
        if not (row.mend and row.mend.deduction):
            return Fraction()
        return -row.additions[-1].amount

    def cards(self, row: Row, files: Files) -> list[Card]:
        causes = self._causes(row, files)
        self._families[row.files] = causes.for_markers()  # saves `families` the same work
        return causes.cards()

    def behind(self, row: Row, shown: list[Card]) -> Behind | None:
        """Return what a slip hides, if a mend is on offer and leaves other faults."""
        mended = self.graded.offered_rows.get(row.submission)
        if not (mended and mended.mend):
            return None
        files = self.graded.files(mended)
        cards = not_yet_shown(self._causes(mended, files).cards(), shown)
        return Behind(mended.mend.what.splitlines(), files, cards) if cards else None

    def hunted_cards(self, row: Row, files: Files) -> list[Card]:
        """Return cards from the findings alone, which do not reveal which marking tests failed."""
        return Causes(self._diagnosis, files, [], self.findings(row)).cards()

    def families(self, row: Row) -> dict[str, Fraction]:
        """Return what each family of causes cost. This is for markers only."""
        if row.files not in self._families:
            self._families[row.files] = self._causes(row, self.graded.files(row)).for_markers()
        return self._families[row.files]

    def findings(self, row: Row) -> list[Finding]:
        """Return the hunt's findings or, if there was no hunt, any fault at import."""
        evidence = self.graded.evidence
        if row.findings:
            found = self.graded.findings(row.findings)
            return found if self.show_cases else without_secrets(found, self.graded.assignment)
        if not row.passed:
            return []
        observation = evidence.observation(self.graded.observation_id(row, IMPORT_TEST))
        fault = import_fault(observation)
        return [Finding(fault, "", IMPORT_TEST, observation)] if fault else []

    def _causes(self, row: Row, files: Files) -> Causes:
        graded = self.graded
        failures = [
            Failure(
                self.outcome(row, index),
                graded.cases[graded.tests[index].case],
                is_shown=self.shows(index),
                place=index,
                worth=graded.worth.of_parts[index],
            )
            for index, passed in enumerate(row.passed)
            if not all(passed)
        ]
        return Causes(self._diagnosis, files, failures, self.findings(row))

    def outcome(self, row: Row, index: int) -> Outcome:
        key = self.graded.observation_id(row, self.graded.tests[index])
        return self._judged(index, key, row.passed[index])

    def _judged_anew(self, index: int, key: int, passed: tuple[Passed, ...]) -> Outcome:
        """Judge a test again, but keep the stored `passed`, so that costs agree with the mark."""
        test, observation = self.graded.tests[index], self.graded.evidence.observation(key)
        verdict = self.graded.assignment.judge(test, observation)
        return Outcome(test, observation, replace(verdict, passed=passed))
