"""One file for each submission: the course's own, Gradescope's and Ed's."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from mazemark_common.files import write_file
from mazemark_common.text import for_terminal

from .._core.runs import Files
from .._feedback import texts
from .._feedback.cards import Card
from .._feedback.feedback import Feedback
from .._marks.rules import Row, earned
from .._util.filenames import file_stem
from .._util.tables import decimal

_ZERO = Fraction()
_VOID = "This test is void, so everyone has its marks."
_AWAITED = "A tutor has yet to mark this."


class Item(NamedTuple):
    """A line of a student's results. Their scores add up to the mark."""

    name: str
    passed: bool
    score: Fraction = _ZERO
    most: Fraction = _ZERO
    text: str = ""


def items(feedback: Feedback, row: Row, files: Files, cards: list[Card]) -> Iterator[Item]:
    graded = feedback.graded
    for index, passed in enumerate(row.passed):
        parts = graded.worth.of_parts[index]
        text = _VOID if index in feedback.void else texts.of_test(index, cards, files)
        yield Item(
            feedback.title(index), all(passed), earned(parts, passed), sum(parts, _ZERO), text
        )
    for name in graded.scheme.manual:
        most = Fraction(graded.scheme.groups[name].marks)
        text = "" if name in row.manual else _AWAITED
        yield Item(name, row.groups[name] == most, row.groups[name], most, text)
    for name, amount in row.additions:
        yield Item(name, passed=amount >= 0, score=amount)


def examples(cards: list[Card], files: Files) -> Iterator[Item]:
    """Those that no test has shown."""
    for card in cards:
        if card.example and not card.example.test.case:
            name = f"A small example: {for_terminal(card.title)}"
            yield Item(name, passed=False, text=texts.of_card(card, files))


def remarks(row: Row) -> str:
    return "\n".join(map(for_terminal, filter(None, [row.note, *row.comment.splitlines()])))


def _results(feedback: Feedback, row: Row) -> tuple[str, list[Item]]:
    """What is said of the whole, and the items."""
    files = feedback.graded.files(row)
    cards = feedback.cards(row, files)
    said = remarks(row), texts.of_mend(feedback, row), texts.of_costs(cards)
    found = [*items(feedback, row, files, cards), *examples(cards, files)]
    return "\n\n".join(filter(None, said)), found


def course(feedback: Feedback, row: Row) -> str:
    graded, lines = feedback.graded, []
    for number, (passed, parts) in enumerate(
        zip(row.passed, graded.worth.of_parts, strict=False), 1
    ):
        for part, (ok, marks) in enumerate(zip(passed, parts, strict=True), 1):
            name = f"{number}_{part}" if len(parts) > 1 else number
            score = marks if ok else 0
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
    if row.comment:
        lines += ["\nComment", *(f"  {for_terminal(line)}" for line in row.comment.splitlines())]
    if mend := texts.of_mend(feedback, row):
        lines.append(f"\n{mend}")
    return "\n".join(lines) + "\n"


def gradescope(feedback: Feedback, row: Row) -> str:
    return json.dumps(gradescope_results(row, *_results(feedback, row)), indent=1) + "\n"


def gradescope_results(row: Row, output: str, found: list[Item]) -> dict[str, Any]:
    tests = [
        {
            "name": item.name,
            "score": round(float(item.score), 6),
            "max_score": round(float(item.most), 6),
            "status": "passed" if item.passed else "failed",
            "output": item.text,
            "visibility": "visible",
        }
        for item in found
    ]
    score = float(decimal(row.mark or _ZERO))
    # Without the format, Gradescope reads the top-level output as HTML.
    return {"score": score, "output": output, "output_format": "text", "tests": tests}


def ed(feedback: Feedback, row: Row) -> str:
    said, found = _results(feedback, row)
    if said or not row.passed:  # Ed has no place for remarks but a test of their own
        found.append(Item("Remarks", passed=bool(row.passed), text=said))
    cases = [
        {
            "name": item.name,
            "ok": True,
            "passed": item.passed,
            "score": round(float(item.score), 6),
            "feedback": item.text,
            "hidden": False,
        }
        for item in found
    ]
    return json.dumps({"testcases": cases}, indent=1) + "\n"


TARGETS: dict[str, tuple[Callable[[Feedback, Row], str], str]] = {
    "course": (course, "{}.txt"),
    "gradescope": (gradescope, "{}/results.json"),
    "ed": (ed, "{}.json"),
}


def write_results(target: str, feedback: Feedback, rows: list[Row], folder: Path) -> None:
    """Also removes the files of those who once had a mark, and now have none."""
    text, pattern = TARGETS[target]
    for row in rows:
        path = folder / pattern.format(file_stem(row.submission))
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, text(feedback, row).encode())
    record = feedback.graded.record
    ever = {*record.settings.former_ids, *(event.submission for event in record.history)}
    for submission in ever - {row.submission for row in rows}:
        path = folder / pattern.format(file_stem(submission))
        with suppress(FileNotFoundError):
            path.unlink()
            if path.parent != folder and not any(path.parent.iterdir()):
                path.parent.rmdir()
