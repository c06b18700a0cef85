"""A row of the gradebook for each submission, and `marks.csv`."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from mazemark_common.text import for_spreadsheet

from .._formats.tables import decimal, table_text
from .._formats.times import days_late
from .._gradebook.model import Finding, Grading, Row
from .._gradebook.store import Store
from .._intake.adjustments import Adjustment
from .._intake.submissions import Submission
from .._marks import after_lateness, flags_of_import, flags_of_test, group_marks
from .._running.model import Observation
from ..assignment import assignment_for
from .questions import Questions


class RowMaker:
    def __init__(self, grading: Grading, questions: Questions, store: Store) -> None:
        self._grading, self._questions, self._store = grading, questions, store
        self._assignment = assignment_for(grading.scheme)
        # Most submissions give the same few answers.
        self._judge = lru_cache(1 << 14)(self._judge_anew)

    def row(
        self, submission: Submission, files: int | None, failure: str, adjustment: Adjustment
    ) -> Row:
        """`failure` says why the grader could not do all that it should have for these files."""
        scheme, questions = self._grading.scheme, self._questions
        results = self._store.results(files) if files else {}
        was_run = results.keys() >= {questions.at_import, *questions.tests}
        observations = [results[question] for question in questions.tests] if was_run else []
        verdicts = [self._judge(*pair) for pair in enumerate(observations)]
        passed = [parts for parts, _ in verdicts]
        groups = group_marks(self._assignment, self._grading.tests, passed)

        flags = set(submission.flags).union(*(found for _, found in verdicts))
        if was_run:
            flags |= flags_of_import(self._store.get(results[questions.at_import], Observation))
        findings = results.get(questions.hunt)
        if findings and any(
            f.fault.what != "slow" for f in self._store.get(findings, list[Finding])
        ):
            flags.add("known bug")
        days, lateness = self._lateness(submission, adjustment) if files else (0, set())
        flags |= lateness

        mark: Fraction | None
        mark = after_lateness(scheme, groups, days)
        penalty = sum(groups.values(), -mark)
        if submission.is_unreadable or (files and not was_run):
            mark = None
            flags.add("not marked")
        elif failure:
            flags.add("run failed")
        if adjustment.mark is not None:
            mark = adjustment.mark
            flags.add("overridden")
        return Row(
            *submission.student,
            mark=mark,
            groups=groups,
            penalty=penalty,
            days_late=days,
            flags=sorted(flags),
            note=submission.note,
            private_note="; ".join(filter(None, [failure, adjustment.note])),
            passed=passed,
            files=files,
            at_import=results[questions.at_import] if was_run else None,
            observations=observations,
            findings=findings,
        )

    def _judge_anew(self, number: int, blob: int) -> tuple[tuple[bool, ...], set[str]]:
        observation = self._store.get(blob, Observation)
        verdict = self._assignment.judge(self._grading.tests[number], observation)
        return verdict.passed, flags_of_test(observation, verdict)

    def _lateness(self, submission: Submission, adjustment: Adjustment) -> tuple[int, set[str]]:
        deadline = adjustment.deadline or self._grading.deadline
        time = adjustment.submitted or submission.time
        flags = {"extension"} if adjustment.deadline else set()
        if deadline and time:
            days = days_late(time, deadline)
            return days, flags | ({"late"} if days else set())
        if submission.is_late:
            return 0, flags | {"late, time unknown"}
        return 0, flags | ({"time unknown"} if deadline else set())


def marks_csv(grading: Grading, rows: list[Row]) -> str:
    return table_text(_lines(grading, rows))


def _lines(grading: Grading, rows: list[Row]) -> Iterator[list[str]]:
    groups = grading.scheme.groups
    yield ["submission", "mark", *groups, "penalty", "days_late", "name", "flags", "note"]
    for row in rows:
        amounts = [row.mark, *(row.groups[group] if row.passed else None for group in groups)]
        yield [
            for_spreadsheet(row.submission),
            *("" if amount is None else decimal(amount) for amount in [*amounts, row.penalty]),
            str(row.days_late),
            *map(for_spreadsheet, [row.name, "; ".join(row.flags), row.notes]),
        ]
