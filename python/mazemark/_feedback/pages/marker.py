"""What the marker's page shows."""

import statistics
from collections import Counter, defaultdict
from fractions import Fraction
from typing import NamedTuple

from mazemark_common.text import for_terminal

from ..._formats.filenames import file_stem
from ..._formats.tables import decimal
from ..._gradebook.model import Row
from ..feedback import Feedback

_BARS = 10
_MOST_CLUSTERS = 30
_PLAIN_FLAGS = {"late", "extension", "overridden", "time unknown", "extra lines", "known bug"}


class Cluster(NamedTuple):
    """Submissions that fail the same tests, with the same answers."""

    rows: list[Row]
    faults: list[str]


def overview(feedback: Feedback, rows: list[Row]) -> dict[str, object]:
    grading = feedback.grading
    marks = [row.mark for row in rows if row.mark is not None]
    run = [row for row in rows if row.passed]
    failing = Counter(i for row in run for i, parts in enumerate(row.passed) if not all(parts))
    return {
        "rows": rows,
        "marks": marks,
        "mean": statistics.mean(marks) if marks else None,
        "median": statistics.median(marks) if marks else None,
        "histogram": _histogram(marks, grading.scheme.total_with_bonus),
        "failure_rates": [(i, grading.tests[i], n, n / len(run)) for i, n in failing.most_common()],
        "clusters": _clusters(feedback, run),
        "worth_a_look": worth_a_look(rows, grading.scheme.total),
        "table": [_table_row(row) for row in rows],
    }


def worth_a_look(rows: list[Row], total: Fraction) -> dict[str, list[Row]]:
    reasons = defaultdict(list)
    for row in rows:
        for flag in set(row.flags) - _PLAIN_FLAGS:
            reasons[flag].append(row)
        if "known bug" in row.flags and (row.mark or 0) >= total:
            reasons["full marks with a known bug"].append(row)
    return {
        reason: sorted(found, key=lambda row: row.mark or 0)
        for reason, found in sorted(reasons.items())
    }


def _histogram(marks: list[Fraction], highest: Fraction) -> list[tuple[str, int]]:
    """Equal bands below the highest mark, which has a bar of its own."""
    step = highest / _BARS or Fraction(1)
    counts = Counter(min(mark // step, _BARS) for mark in marks)
    return [
        (f"{float(step * bar):.3g}" + "+" * (bar < _BARS), counts[bar]) for bar in range(_BARS + 1)
    ]


def _clusters(feedback: Feedback, rows: list[Row]) -> list[Cluster]:
    by_answers = defaultdict(list)
    for row in rows:
        pairs = enumerate(zip(row.passed, row.observations, strict=True))
        if wrong := tuple((index, blob) for index, (parts, blob) in pairs if not all(parts)):
            by_answers[wrong].append(row)
    largest = sorted(by_answers.items(), key=lambda item: -len(item[1]))[:_MOST_CLUSTERS]
    clusters = []
    for wrong, members in largest:
        if len(members) > 1:
            files = feedback.files(members[0])
            findings = (f for index, _ in wrong for f in feedback.failure(members[0], index, files))
            clusters.append(Cluster(members, list(dict.fromkeys(f.fault.what for f in findings))))
    return clusters


def _table_row(row: Row) -> list[object]:
    amounts = [row.mark, *(mark if row.passed else None for mark in row.groups.values())]
    numbers = [None if amount is None else float(decimal(amount)) for amount in amounts]
    who = map(for_terminal, [row.submission, row.name])
    remarks = map(for_terminal, [", ".join(row.flags), row.notes])
    return [file_stem(row.submission), *who, *numbers, *remarks]
