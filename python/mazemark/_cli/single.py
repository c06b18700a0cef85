"""The commands that work on one submission: `check`, `hunt` and `explain`."""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path

import click

from mazemark_common import cores

from .._assignment.folder import Surroundings, read_definition
from .._core.source import module_file
from .._core.steps import with_steps
from .._core.verdicts import Finding, NamingFlag
from .._feedback import behind
from .._feedback.cards import Card
from .._feedback.feedback import Feedback
from .._feedback.mistakes import is_hidden
from .._feedback.reproduction import reproduction
from .._feedback.texts import of_breaches
from .._grading import hunting
from .._grading.appeals import rerun
from .._grading.graded import Graded
from .._grading.opening import open_finished, open_in_memory, ready_to_run
from .._grading.single import SingleRun
from .._grading.trust import Needs
from .._intake.gathering import own_files
from .._intake.hand_in import HandIn
from .._intake.upload import Student
from .._sandbox import confinement
from .._util.errors import GraderError
from .._util.packages import BUILT_IN_FOLDERS
from .._util.tables import decimal
from . import options
from .display import errors, say, show_card, show_finding, show_marks, warn
from .rescue import show_own_mend

_MOST_HUNTING_CORES = 4  # more cores would only wait for their results to be judged
_SECOND_HUNTS_SHARE = 0.25  # the share of the inputs or time for a second hunt, on the fixed code

_seed = click.option(
    "--seed",
    default=0,
    show_default=True,
    help="The random seed for generated inputs and for a built-in assignment's test cases.",
)
_count = click.option(
    "--count", type=click.IntRange(1), help="Stop the search after this many inputs."
)
_seconds = click.option(
    "--seconds",
    type=options.SECONDS,
    help=f"Stop the search after this many seconds.  [default: {hunting.SECONDS}, or no limit"
    " with --count]",
)


@contextmanager
def _single_run(
    file: Path, scheme: str | None, module: str | None, seed: int, *, confined: bool
) -> Iterator[SingleRun]:
    """Get ready to mark a file that was named on the command line."""
    name = f"{file.stem}.py"
    around = Surroundings(handed_in=lambda names: [(name, b"")] * (name in names))
    scheme = scheme or (file.stem if file.stem in BUILT_IN_FOLDERS else "maze")
    definition = read_definition(scheme, module, around=around)
    rules, folder, skip = definition.scheme, definition.path, []
    hidden = (str(folder.absolute()),) if folder else ()
    if folder and file.parent.samefile(folder):  # in the assignment's folder, skip the answers
        skip = [str(file.parent / name.partition("/")[0]) for name in definition.files]
    if folder and rules.like and (folder / rules.model).samefile(file):
        errors.print(f"This is the model, so it is compared with the built-in {rules.like}.")
        definition = read_definition(rules.like)
        rules = definition.scheme
    files = own_files(file, rules.modules, [*hidden, *skip]).files
    with open_in_memory(definition, seed, hidden, confined=confined) as (record, evidence):
        yield SingleRun(record, evidence, HandIn(Student(""), files, []))


def _hunt(
    single: SingleRun, seed: int, count: int | None, seconds: float | None, share: float = 1
) -> hunting.Hunt:
    """Hunt with a share of the inputs or the time that the options allow."""
    seconds = seconds or (None if count else hunting.SECONDS)
    count, seconds = count and math.ceil(share * count), seconds and share * seconds
    with errors.status("Hunting"), ExitStack() as stack:
        hosts = range(min(cores(), _MOST_HUNTING_CORES))
        run, *spare = (stack.enter_context(single.hosted()) for _ in hosts)
        found = hunting.hunt(
            single.graded.assignment,
            run,
            seed=seed,
            count=count,
            seconds=seconds,
            spare_runs=spare,
            files=single.files_as_run,
            failed=single.graded.failed_tests(single.row.files or 0),
        )
    single.add_findings(found.findings)
    return found


def _as_json(single: SingleRun, file: Path, finding: Finding) -> dict[str, object]:
    modules = single.graded.scheme.modules
    own_names = {module_file(modules[0]): file.name} if len(modules) == 1 else {}
    return {
        "input": finding.test.trial.input,
        "what": finding.fault.what,
        "expected": finding.fault.expected,
        "observed": finding.fault.observed,
        "lines": [{"file": own_names.get(name, name), "line": n} for name, n in finding.lines],
    }


def _cards(single: SingleRun) -> list[Card]:
    """Return the feedback cards, adding a table of steps to each example from a marking test."""
    cards = Feedback(single.graded, show_cases=True).cards(single.row, single.files)
    with single.hosted() as run:
        stepped = partial(with_steps, single.setup, single.files_as_run, run)
        return [
            card._replace(example=stepped(card.example))
            if card.example and card.example.test.case
            else card
            for card in cards
        ]


def _show_card(single: SingleRun, file: Path, card: Card, price: str) -> None:
    assignment = single.graded.assignment
    command = reproduction(assignment, file, card.example.test) if card.example else ""
    show_card(assignment, card, single.files, command, price)


def _show_cards(single: SingleRun, file: Path, tried: int) -> list[Card]:
    cards, is_marked = _cards(single), bool(single.row.passed)
    for card in cards:
        _show_card(single, file, card, card.price if is_marked else "")
    faults = {0: "No fault", 1: "1 fault"}.get(len(cards), f"{len(cards)} faults")
    say()
    say(f"{faults} found" + (f" in {tried:,} inputs." if tried else "."), "bold")
    return cards


def _show_what_is_behind(mended: SingleRun, file: Path, shown: list[Card]) -> None:
    """Show the bugs that appear only once the slip is fixed.

    A fix moves no line, so the cards' line numbers are those of the student's own file.
    """
    if cards := behind.not_yet_shown(_cards(mended), shown):
        say()
        say(f"{behind.HEADING}:", "bold")
    for card in cards:
        _show_card(mended, file, card, f"then {card.price}")


@click.command()
@click.argument("file", type=options.FILE)
@options.scheme
@options.module
@_seed
@_count
@_seconds
@click.option("--json", "as_json", is_flag=True, help="Print the failing inputs as JSON.")
@options.no_sandbox
def hunt(
    file: Path,
    scheme: str | None,
    module: str | None,
    seed: int,
    count: int | None,
    seconds: float | None,
    as_json: bool,
    no_sandbox: bool,
) -> None:
    """Find the smallest inputs that one submission gets wrong.

    The command runs FILE on generated inputs, compares its answers with the model solution's, and
    shrinks each input that fails. With no --scheme, the assignment is the built-in one that FILE is
    named after, or else maze. The exit status is 1 if any input fails.

    \b
    Examples:
      mazemark hunt maze.py
      mazemark hunt maze.py --seed 7 --count 2000 --json
    """
    if not no_sandbox:
        confinement.require()
    with _single_run(file, scheme, module, seed, confined=not no_sandbox) as single:
        if not single.graded.assignment.can_hunt:
            raise GraderError(
                "there are no inputs to try: it needs a `model`, and cases or a `generator`"
            )
        findings, tried = _hunt(single, seed, count, seconds)
        if as_json:
            failures = [
                _as_json(single, file, finding) for finding in findings if not is_hidden(finding)
            ]
            click.echo(json.dumps({"failures": failures}, indent=1))
        else:
            _show_cards(single, file, tried)
    sys.exit(1 if findings else 0)


@click.command()
@click.argument("file", type=options.FILE)
@options.scheme
@options.module
@_seed
@_count
@_seconds
def check(
    file: Path,
    scheme: str | None,
    module: str | None,
    seed: int,
    count: int | None,
    seconds: float | None,
) -> None:
    """Mark your own file, and show small inputs that it gets wrong.

    With no --scheme, the assignment is the built-in one that FILE is named after, or else maze. If
    a small fix would raise the mark, that is shown too, but FILE is not changed. The exit status is
    1 if a problem is found.

    \b
    Example:
      mazemark check maze.py
    """
    confined = True
    try:
        confinement.require()
    except GraderError:
        warn("this system cannot confine code, so yours runs with all your rights")
        confined = False
    with _single_run(file, scheme, module, seed, confined=confined) as single:
        with errors.status("Marking"):
            single.test()
        row, rules = single.row, single.graded.scheme
        marks = {
            name: Fraction() if name in row.lost_groups else row.groups[name]
            for name in rules.tested
        }
        show_marks(rules, marks)
        for line in of_breaches(row):
            say(f"✗ {line}", "bold red")
        for flag in filter(NamingFlag.MAYBE_FORBIDDEN.name_in, row.flags):
            warn(f"{flag}; this costs nothing, but your marker will see it")
        tried = _hunt(single, seed, count, seconds).tried
        cards = _show_cards(single, file, tried)
        with errors.status("Looking for a slip"):
            mend = single.mend()
        if mend:
            found, mended = mend
            show_own_mend(single.files, found, mended.row.mark or Fraction())
            _hunt(mended, seed, count, seconds, share=_SECOND_HUNTS_SHARE if tried else 1)
            _show_what_is_behind(mended, file, cards)
    sys.exit(1 if cards or row.lost_groups else 0)


@click.command()
@options.results
@click.argument("submission")
@click.argument("case", required=False)
@options.no_sandbox
@options.trust
def explain(folder: Path, submission: str, case: str | None, no_sandbox: bool, trust: bool) -> None:
    """Rerun a student's failed tests, to answer an appeal.

    DIR is the results folder of `mazemark grade`, and SUBMISSION is a name from the first column of
    marks.csv. To rerun particular tests instead, give CASE: the name of a test case or the number
    of a test.

    Each test runs in a new process, and the output says whether the result is the same as when it
    was marked. No mark changes.

    \b
    Example:
      mazemark explain marks z1234567 largest_spiral
    """
    with open_finished(folder, Needs(trust, generator=True)) as book:
        graded = Graded(book.record, book.evidence, may_add=False)
        row, feedback = graded.row(submission), Feedback(graded, show_cases=True)
        current = ready_to_run(book, confined=not no_sandbox)
        outcomes, files = rerun(graded, current, row, case), graded.files(row)
    mark = "no mark" if row.mark is None else decimal(row.mark)
    say("; ".join(filter(None, [f"{row.submission} has {mark}", *row.flags, row.notes])), "bold")
    if not outcomes:
        say("Every test passed.")
    shown: set[str] = set()
    for index, (test, observation, verdict) in outcomes.items():
        result = ", ".join(fault.what for fault in verdict.faults) or "passed"
        same = "as when marked" if verdict.passed == row.passed[index] else "UNLIKE when marked"
        say(f"{feedback.title(index)}: {result} ({'void' if index in feedback.void else same})")
        for fault in verdict.faults:
            if case or fault.what not in shown:
                shown.add(fault.what)
                finding = Finding(fault, graded.cases[test.case], test, observation)
                show_finding(graded.assignment, finding, files)
                say()
