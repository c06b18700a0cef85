"""The data that the marker's page shows."""

import math
import statistics
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import count, pairwise
from typing import NamedTuple

from mazemark_common.text import for_terminal

from ..._assignment.scheme import Scheme
from ..._core.verdicts import Flag
from ..._marks.rules import Row
from ..._util.filenames import file_stem
from ..._util.tables import decimal
from ..feedback import Feedback

_MOST_BANDS = 12
_HUNDREDTH = Fraction(1, 100)
_MOST_CLUSTERS, _MOST_CAUSES = 30, 100
_PLAIN_FLAGS = {
    Flag.LATE,
    Flag.EXTENSION,
    Flag.OVERRIDDEN,
    Flag.CHANGED,
    Flag.TIME_UNKNOWN,
    Flag.EXTRA_LINES,
    Flag.MENDED,
}


class Cluster(NamedTuple):
    """Submissions that fail the same tests, with the same answers."""

    rows: list[Row]
    faults: list[str]


class Ranked(NamedTuple):
    """A cause of lost marks, totalled across the class."""

    title: str
    lost: Fraction
    who: list[tuple[int, float]]
    """The table index of each submission that has the cause, with the marks that it lost."""


def overview(feedback: Feedback) -> dict[str, object]:
    graded = feedback.graded
    rows = graded.rows
    marks = [row.mark for row in rows if row.mark is not None]
    run = [row for row in rows if row.passed]
    failing = Counter(i for row in run for i, parts in enumerate(row.passed) if not all(parts))
    ranking = _ranking(feedback, rows)
    return {
        "rows": rows,
        "ranking": ranking[:_MOST_CAUSES],
        "rarer_causes": max(len(ranking) - _MOST_CAUSES, 0),
        "marks": marks,
        "mean": statistics.mean(marks) if marks else None,
        "median": statistics.median(marks) if marks else None,
        "histogram": _histogram(marks, graded.scheme.total_with_bonus),
        "failure_rates": [(i, graded.tests[i], n, n / len(run)) for i, n in failing.most_common()],
        "clusters": _clusters(feedback, run),
        "worth_a_look": worth_a_look(rows),
        "tutorials": sorted({row.tutorial for row in rows} - {""}),
        "has_numbers": any(row.number for row in rows),
        "table": [_table_row(graded.scheme, row) for row in rows],
    }


def worth_a_look(rows: list[Row]) -> dict[str, list[Row]]:
    reasons = defaultdict(list)
    for row in rows:
        for flag in set(row.flags) - _PLAIN_FLAGS:
            reasons["full marks with a known bug" if flag == Flag.KNOWN_BUG else flag].append(row)
    return {
        reason: sorted(found, key=lambda row: row.mark or 0)
        for reason, found in sorted(reasons.items())
    }


def _histogram(marks: list[Fraction], highest: Fraction) -> list[tuple[str, int]]:
    """Count the displayed marks in bands of a round width. The highest mark has its own band."""
    highest = Fraction(decimal(highest))
    widths = (Fraction(digit * 10**power, 10) for power in count() for digit in (1, 2, 5))
    width = next(width for width in widths if highest <= width * _MOST_BANDS)
    starts = [width * band for band in range(math.ceil(highest / width))]
    shown = [Fraction(decimal(mark)) for mark in marks]
    bands = [
        (
            f"{_short(start)}\N{EN DASH}{_short(end - _HUNDREDTH)}",
            sum(start <= m < end for m in shown),
        )
        for start, end in pairwise([*starts, highest])
    ]
    top = _short(highest) + (" or more" if any(mark > highest for mark in shown) else "")
    return [*bands, (top, sum(mark >= highest for mark in shown))]


def _short(mark: Fraction) -> str:
    return decimal(mark).rstrip("0").removesuffix(".")


def _clusters(feedback: Feedback, rows: list[Row]) -> list[Cluster]:
    graded, by_answers = feedback.graded, defaultdict(list)
    for row in rows:
        failed = (index for index, parts in enumerate(row.passed) if not all(parts))
        if wrong := tuple((i, graded.observation_id(row, graded.tests[i])) for i in failed):
            by_answers[wrong].append(row)
    largest = sorted(by_answers.items(), key=lambda item: -len(item[1]))[:_MOST_CLUSTERS]
    return [
        Cluster(members, [name for name, cost in feedback.families(members[0]).items() if cost])
        for _, members in largest
        if len(members) > 1
    ]


def _ranking(feedback: Feedback, rows: list[Row]) -> list[Ranked]:
    """Return the causes, ordered by the marks lost and then by how many submissions have them."""
    who: dict[str, list[tuple[int, float]]] = defaultdict(list)
    lost: dict[str, Fraction] = defaultdict(Fraction)
    for place, row in enumerate(rows):
        for name, cost in feedback.families(row).items() if row.passed else ():
            who[name].append((place, float(decimal(cost))))
            lost[name] += cost
    ranked = (Ranked(n, lost[n], sorted(who[n], key=lambda each: -each[1])) for n in who)
    return sorted(ranked, key=lambda each: (-each.lost, -len(each.who), each.title))


def _table_row(scheme: Scheme, row: Row) -> dict[str, object]:
    """Return one row of the class's table, keyed like the table's headers."""
    texts = {
        "submission": row.submission,
        "name": row.name,
        "number": row.number,
        "tutorial": row.tutorial,
        "flags": ", ".join(row.flags),
        "note": row.notes,
    }
    amounts = {"mark": row.mark} | {f"group {n}": m for n, m in row.shown_groups(scheme).items()}
    return {
        "page": file_stem(row.submission),
        **{key: for_terminal(text) for key, text in texts.items()},
        **{key: None if mark is None else float(decimal(mark)) for key, mark in amounts.items()},
    }
