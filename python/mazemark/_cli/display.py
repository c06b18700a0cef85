"""Print the commands' output. A submission's text is never treated as markup or control codes."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from statistics import mean, median

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from mazemark_common.text import for_terminal

from .._assignment.assignment import Assignment
from .._assignment.scheme import Scheme
from .._core.differences import (
    STEPS_TITLE,
    compared,
    input_lines,
    shown_lines,
    step_table,
    traceback,
)
from .._core.program import PACKAGES_WITH_ANSWERS
from .._core.runs import Files
from .._core.verdicts import Finding, NamingFlag
from .._feedback import hints
from .._feedback.cards import Card
from .._marks.history import describe
from .._marks.rules import Row
from .._store.record import Event
from .._util.tables import decimal

_MOST_ROWS_LISTED = 20
_RULE_COLUMNS = 76

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(line: str = "", style: str | None = None) -> None:
    out.print(for_terminal(line), style=style)


def warn(line: str) -> None:
    errors.print(for_terminal(f"Warning: {line}"), style="yellow")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show_summary(scheme: Scheme, rows: list[Row]) -> None:
    flags = Counter(flag for row in rows for flag in row.flags).most_common()
    if len(rows) <= _MOST_ROWS_LISTED:
        width = max(len(for_terminal(row.submission)) for row in rows)
        for row in rows:
            mark = "-" if row.mark is None else decimal(row.mark)
            say(
                f"{for_terminal(row.submission):{width}} {mark:>6}  {', '.join(row.flags)}".rstrip()
            )
    else:
        for flag, count in flags:
            say(f"{count:6}  {flag}")
    # Sorting them as floats first spares the median most of its slow comparisons.
    if marks := sorted((row.mark for row in rows if row.mark is not None), key=float):
        figures = f"mean {decimal(mean(marks))}, median {decimal(median(marks))}"
        say(f"{len(marks)} marked out of {decimal(scheme.total)}: {figures}", "bold")
    for flag, count in flags:
        who = "1 submission" if count == 1 else f"{count} submissions"
        if (library := NamingFlag.NEEDS.name_in(flag)) in PACKAGES_WITH_ANSWERS:
            warn(f"{who} tried to import {library}, which holds answers and is hidden from tests")
        elif library:
            warn(f"{who} failed tests for want of {library}; if it is allowed, install it")
        elif what := NamingFlag.REFUSED.name_in(flag):
            warn(f"{who} failed tests after being refused this: {what}")


def show_changes(events: list[Event]) -> None:
    if events:
        say(
            "1 mark has changed:" if len(events) == 1 else f"{len(events)} marks have changed:",
            "bold",
        )
    _show_events(events, lambda event: "")


def show_history(events: list[Event]) -> None:
    _show_events(events, lambda event: f"{event.time:%Y-%m-%d %H:%M}")


def _show_events(events: list[Event], before: Callable[[Event], str]) -> None:
    width = max((len(event.submission) for event in events), default=0)
    for event in events:  # not through rich, which takes seconds over thousands of lines
        click.echo(for_terminal(f"{before(event)}  {event.submission:{width}}  {describe(event)}"))


def show_marks(scheme: Scheme, groups: dict[str, Fraction]) -> None:
    parts = (f"{name} {decimal(mark)}/{scheme.groups[name].marks}" for name, mark in groups.items())
    total = decimal(sum(groups.values(), Fraction()))
    say(f"Mark: {total} out of {decimal(scheme.total)} ({', '.join(parts)})", "bold")
    if scheme.manual:
        say(f"A tutor marks the rest: {', '.join(scheme.manual)}")


def show_card(assignment: Assignment, card: Card, files: Files, command: str, price: str) -> None:
    _show_heading(f"{card.title} ({price})" if price else card.title, card.explanation)
    if card.example:
        _show_example(assignment, card.example, files, with_picture=not card.is_spelling)
        _section(hints.TITLE, hints.hint_text(card.example, files))
    _section("To see it yourself", [for_terminal(command)] if command else [])


def show_finding(assignment: Assignment, finding: Finding, files: Files) -> None:
    _show_heading(finding.fault.what, finding.fault.advice)
    _show_example(assignment, finding, files, with_picture=True)


def _show_heading(title: str, advice: str) -> None:
    say()
    say(f"✗ {title}", "bold red")
    if advice:
        say(f"  {advice}")


def _show_example(
    assignment: Assignment, finding: Finding, files: Files, *, with_picture: bool
) -> None:
    fault = finding.fault
    _section(finding.test.heading, input_lines(finding.test))
    if finding.test.trial.input and with_picture:
        _show_picture(assignment, finding)
    for heading, detail in fault.details:
        _section(heading, shown_lines(detail))
    for title, colour, lines in zip(
        ("Expected", "Observed"), ("green", "red"), compared(fault), strict=False
    ):
        say(f"  {title}:", "dim")
        for line in lines:
            out.print(
                f"  {'>' if line.differs else ' '} {line.text}",
                style=colour if line.differs else None,
            )
    _section("Where", traceback(finding.observation, files))
    _section(STEPS_TITLE, step_table(finding.steps, files))


def _show_picture(assignment: Assignment, finding: Finding) -> None:
    if why := assignment.explanation(finding.text, finding.fault):
        lines = [*(why.terminal or "").splitlines(), *textwrap.wrap(why.rule, _RULE_COLUMNS)]
        _section("How it is counted", list(map(Text.from_ansi, lines)))
    elif picture := assignment.terminal_picture(finding.text):
        _section("As a picture", list(map(Text.from_ansi, picture.splitlines())))


def _section(title: str, lines: list[str] | list[Text]) -> None:
    if lines:
        say(f"  {title}:", "dim")
    for line in lines:
        out.print("   ", line)
