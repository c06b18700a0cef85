"""Exporting a file of results for each submission, in the course's, Gradescope's or Ed's format."""

import json
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mazemark_common.files import read_file, write_file
from mazemark_common.text import for_terminal

from .._core.runs import Files
from .._feedback import texts
from .._feedback.cards import Card
from .._feedback.feedback import Feedback
from .._lms import SYSTEMS
from .._lms.system import Results, Score, System
from .._marks.rules import Row
from .._util.filenames import file_stem
from .._util.outputs import check_replaceable
from .._util.tables import decimal

_ZERO = Fraction()
_LARGEST_FILE = 64 << 20
_VOID = "This test is void, so everyone has its marks."
_AWAITED = "A tutor has yet to mark this."


def items(feedback: Feedback, row: Row, files: Files, cards: list[Card]) -> Iterator[Score]:
    graded = feedback.graded
    for index in range(len(row.passed)):
        text = _VOID if index in feedback.void else texts.of_test(index, cards, files)
        yield feedback.score(row, index)._replace(text=text)
    for name in graded.scheme.manual:
        most = Fraction(graded.scheme.groups[name].marks)
        text = "" if name in row.manual else _AWAITED
        yield Score(name, row.groups[name] == most, row.groups[name], most, text)
    for name, amount in row.additions:
        yield Score(name, passed=amount >= 0, score=amount)


def examples(cards: list[Card], files: Files) -> Iterator[Score]:
    """Yield the small failing examples that no test has shown."""
    for card in cards:
        if card.example and not card.example.test.case:
            name = f"A small example: {for_terminal(card.title)}"
            yield Score(name, passed=False, text=texts.of_card(card, files))


def remarks(row: Row) -> str:
    return "\n".join(map(for_terminal, filter(None, [row.note, *row.all_comments.splitlines()])))


def _as_course_text(feedback: Feedback, row: Row) -> str:
    graded, lines = feedback.graded, []
    for number, (passed, parts) in enumerate(
        zip(row.passed, graded.worth.of_parts, strict=False), 1
    ):
        for part, (ok, marks) in enumerate(zip(passed, parts, strict=True), 1):
            name = f"{number}_{part}" if len(parts) > 1 else number
            score = marks * ok
            lines.append(f"Test {name} ... {'passed' if ok else 'failed'}\t{float(score):.4g}")
    groups, mark = graded.scheme.groups, row.mark or _ZERO
    totals = [(name, row.groups[name]) for name in graded.scheme.manual]
    totals += [
        ("Penalty", row.penalty),
        ("Bonus", sum((row.groups[name] for name in groups if groups[name].bonus), _ZERO)),
    ]
    if adjustment := mark - sum(row.groups.values()) + row.penalty:
        totals.append(("Adjustment", adjustment))
    lines += (f"\n{name:14}\t{decimal(amount)}" for name, amount in [*totals, ("Total mark", mark)])
    if comments := row.all_comments.splitlines():
        lines += ["\nComment", *(f"  {for_terminal(line)}" for line in comments)]
    if mend := texts.of_mend(feedback, row):
        lines.append(f"\n{mend}")
    return "\n".join(lines) + "\n"


def _as_json(system: System, feedback: Feedback, row: Row) -> str:
    files = feedback.graded.files(row)
    cards = feedback.cards(row, files)
    said = [remarks(row), texts.of_mend(feedback, row), texts.of_costs(cards)]
    said.append(texts.of_what_is_behind(feedback, row, cards))
    scores = [*items(feedback, row, files, cards), *examples(cards, files)]
    results = _results(row, "\n\n".join(filter(None, said)), scores)
    return json.dumps(system.results(results), indent=1) + "\n"


def gradescope_results(row: Row, output: str, scores: list[Score]) -> dict[str, Any]:
    return SYSTEMS["gradescope"].results(_results(row, output, scores))


def _results(row: Row, said: str, scores: list[Score]) -> Results:
    return Results(row.mark or _ZERO, said, scores, was_run=bool(row.passed))


class _Target(NamedTuple):
    text: Callable[[Feedback, Row], str]
    path: str
    """The path of a student's file, with `{}` in place of the student's id."""
    sign: str
    """The start of a line that every file of this kind has, by which such files are recognised."""


TARGETS = {
    "course": _Target(_as_course_text, "{}.txt", "Total mark    \t"),
    **{
        name: _Target(partial(_as_json, system), system.results_path, f' "{system.results_key}": ')
        for name, system in SYSTEMS.items()
        if system.results_path
    },
}


def write_results(name: str, feedback: Feedback, rows: list[Row], folder: Path) -> None:
    """Write each student's file, and remove those of students who no longer have a mark."""
    target = TARGETS[name]

    def path_of(submission: str) -> Path:
        return folder / target.path.format(file_stem(submission))

    def is_ours(path: Path) -> bool:
        return f"\n{target.sign}".encode() in read_file(path, _LARGEST_FILE)

    for row in rows:
        check_replaceable(path_of(row.submission), is_ours, f"an export --to {name}")
    for row in rows:
        path_of(row.submission).parent.mkdir(parents=True, exist_ok=True)
        write_file(path_of(row.submission), target.text(feedback, row).encode())
    for path in map(path_of, feedback.graded.record.all_ids() - {row.submission for row in rows}):
        if path.is_file() and is_ours(path):
            path.unlink()
            if path.parent != folder and not any(path.parent.iterdir()):
                path.parent.rmdir()
