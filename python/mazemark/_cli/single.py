"""The commands on one submission: `check`, `hunt` and `explain`."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path

import click

from mazemark_common import cores

from .._assignment.folder import read_definition
from .._assignment.loading import assignment_for
from .._assignment.scheme import BUILT_IN, FolderScheme, parse_scheme, scheme_text
from .._core.verdicts import IMPORT_TEST, Finding
from .._feedback.cards import Card, Causes
from .._feedback.causes import Diagnosis, Failure
from .._feedback.feedback import Feedback
from .._feedback.reproduction import reproduction
from .._grading.checking import Checked, rerun
from .._grading.graded import open_graded
from .._hunt import hunt as hunting
from .._intake.gathering import own_files
from .._sandbox import confinement
from .._sandbox.runners import hosted
from .._util.errors import GraderError
from .._util.tables import decimal
from . import options
from .display import errors, say, show_card, show_finding, show_marks, warn
from .rescue import show_own_mend

_MOST_HUNTING_CORES = 4  # with more, they would wait for the judging

_seed = click.option("--seed", default=0, show_default=True)
_count = click.option("--count", type=click.IntRange(1), help="Try this many inputs.")
_seconds = click.option(
    "--seconds", type=options.SECONDS, help=f"Or try for so long.  [default: {hunting.SECONDS}]"
)


class _Candidate:
    """A file named on the command line."""

    def __init__(
        self, file: Path, scheme: str | None, module: str | None, *, confined: bool
    ) -> None:
        text, files, folder = read_definition(
            scheme or (file.stem if file.stem in BUILT_IN else "maze"), module
        )
        rules = parse_scheme(text, files=files)
        if (
            folder
            and isinstance(rules, FolderScheme)
            and rules.like
            and (folder / rules.model).samefile(file)
        ):
            errors.print(f"This is the model, so it is compared with the built-in {rules.like}.")
            rules = parse_scheme(scheme_text(rules.like))
        hidden = [str(folder.absolute())] if folder else []
        self.file = file
        self.assignment = assignment_for(rules, confined=confined)
        self.setup = self.assignment.setup(confined=confined, hidden=hidden)
        # In the assignment's own folder, the files beside it are the answers.
        is_among_answers = folder and file.parent.samefile(folder)
        skip = (
            [str(file.parent / name.partition("/")[0]) for name in files]
            if is_among_answers
            else []
        )
        self.files = own_files(file, (self.setup.module,), [*hidden, *skip]).files

    def hunt(self, seed: int, count: int | None, seconds: float | None) -> hunting.Hunt:
        seconds = seconds or (None if count else hunting.SECONDS)
        files = self.assignment.as_run(self.files)
        with errors.status("Hunting"), ExitStack() as stack:
            run, *spare = (
                stack.enter_context(hosted(self.setup, files))
                for _ in range(min(cores(), _MOST_HUNTING_CORES))
            )
            return hunting.hunt(
                self.assignment,
                run,
                seed=seed,
                count=count,
                seconds=seconds,
                spare_runs=spare,
                files=files,
            )

    def as_json(self, finding: Finding) -> dict[str, object]:
        own_names = {f"{self.setup.module}.py": self.file.name}
        return {
            "input": finding.test.trial.input,
            "what": finding.fault.what,
            "expected": finding.fault.expected,
            "observed": finding.fault.observed,
            "lines": [{"file": own_names.get(file, file), "line": n} for file, n in finding.lines],
        }

    def cards(self, findings: list[Finding], checked: Checked | None) -> list[Card]:
        failures: list[Failure] = []
        tests = [finding.test for finding in findings if finding.test != IMPORT_TEST]
        if checked:
            tests += (outcome.test for outcome in checked.outcomes)
            failures = [
                Failure(
                    each,
                    checked.cases[each.test.case],
                    place=index,
                    worth=checked.worth.of_parts[index],
                )
                for index, each in enumerate(checked.outcomes)
                if not all(each.verdict.passed)
            ]
        return Causes(Diagnosis(self.assignment, tests), self.files, failures, findings).cards()

    def show(self, cards: list[Card], tried: int, *, with_costs: bool) -> None:
        for card in cards:
            command = reproduction(self.setup, self.file, card.example.test) if card.example else ""
            show_card(self.assignment, card, self.files, command, card.price if with_costs else "")
        faults = {0: "No fault", 1: "1 fault"}.get(len(cards), f"{len(cards)} faults")
        say()
        say(f"{faults} found" + (f" in {tried:,} inputs." if tried else "."), "bold")


@click.command()
@click.argument("file", type=options.FILE)
@options.scheme
@options.module
@_seed
@_count
@_seconds
@click.option("--json", "as_json", is_flag=True, help="Print the failures as JSON.")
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
    """Find the smallest inputs that one submission gets wrong. Exits with 1 if there are any.

    \b
    Examples:
      mazemark hunt maze.py
      mazemark hunt maze.py --seed 7 --count 2000 --json
    """
    if not no_sandbox:
        confinement.require()
    candidate = _Candidate(file, scheme, module, confined=not no_sandbox)
    if not candidate.assignment.can_hunt:
        raise GraderError("this assignment has no `generator`, so there are no inputs to try")
    findings, tried = candidate.hunt(seed, count, seconds)
    if as_json:
        click.echo(json.dumps({"failures": list(map(candidate.as_json, findings))}, indent=1))
    else:
        candidate.show(candidate.cards(findings, checked=None), tried, with_costs=False)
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
    """Mark your own file, and see the smallest inputs that it gets wrong.

    \b
    Example:
      mazemark check maze.py
    """
    try:
        confinement.require()
    except GraderError:
        warn("this system cannot confine code, so yours runs with all your rights")
        candidate = _Candidate(file, scheme, module, confined=False)
    else:
        candidate = _Candidate(file, scheme, module, confined=True)
    with errors.status("Marking"):
        checked = Checked(candidate.assignment, candidate.setup, candidate.files, seed)
    breach = candidate.assignment.breach(candidate.files)
    show_marks(candidate.assignment.scheme, checked.marks)
    if breach:
        say(f"✗ {breach}, so it scores 0", "bold red")
    findings, tried = candidate.hunt(seed, count, seconds)
    cards = candidate.cards(findings, checked)
    candidate.show(cards, tried, with_costs=True)
    with errors.status("Looking for a slip"):
        mend = checked.mend()
    if mend:
        show_own_mend(candidate.files, *mend)
    sys.exit(1 if cards or breach else 0)


@click.command()
@options.results
@click.argument("submission")
@click.argument("case", required=False)
def explain(folder: Path, submission: str, case: str | None) -> None:
    """Answer an appeal: rerun the failed tests, or those of CASE, in fresh processes.

    CASE is a case's name or a test's number. The marks do not change.

    \b
    Example:
      mazemark explain marks z1234567 largest_spiral
    """
    with open_graded(folder) as graded:
        row, feedback = graded.row(submission), Feedback(graded, show_cases=True)
        outcomes, files = rerun(graded, row, case), graded.files(row)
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
