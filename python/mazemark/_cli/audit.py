"""The command `audit`."""

import sys
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

import click
import msgspec

from .._assignment.folder import read_definition
from .._assignment.loading import assignment_for
from .._assignment.scheme import SCHEME_FILE
from .._audit import run
from .._audit.report import Added, Missed, Report
from .._sandbox import confinement
from .._store.book import MARKS_FILE
from .._util.errors import GraderError
from .._util.packages import BUILT_IN_FOLDERS
from .._util.phrases import listed
from . import options
from .audit_marks import audit_marks
from .display import progress_bar, say, warn

_MOST_INPUTS, _MOST_LINES, _MOST_ROWS = 6, 3, 8
_LONGEST_TEXT = 160
_UNREACHED = "write a case that does, or mark it `# pragma: no cover`"


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.FOLDER, required=False)
@options.scheme
@click.option(
    "--add",
    is_flag=True,
    help="With --scheme, write test cases that close the gaps into a new secret file in the"
    " assignment's folder.",
)
@click.option(
    "--seed",
    default=0,
    show_default=True,
    help="With --scheme, the random seed for generated inputs and for a built-in assignment's"
    " test cases.",
)
@click.option("--json", "as_json", is_flag=True, help="Print all the findings as JSON.")
@options.trust
def audit(
    folder: Path | None, scheme: str | None, add: bool, seed: int, as_json: bool, trust: bool
) -> None:
    """Find where an assignment's tests are weak or unfair.

    Before you release the assignment, give its folder as --scheme. The audit then does mutation
    testing: it puts small bugs into your model solution, and reports those that the tests miss.

    After marking, give DIR, the results folder of `mazemark grade`. The audit then reports tests
    that may be unfair, and bugs that cost no marks.

    The exit status is 1 if it finds a problem.

    \b
    Examples:
      mazemark audit --scheme quiz
      mazemark audit --scheme quiz --add
      mazemark audit marks
    """
    if bool(folder) == bool(scheme):
        raise click.UsageError("give either --scheme, or the DIR of a grading")
    if add and folder:
        raise click.UsageError("--add goes with --scheme")
    if folder:
        sys.exit(1 if audit_marks(folder, as_json=as_json, trust=trust) else 0)
    sys.exit(1 if _audit_scheme(scheme or "", seed, add=add, as_json=as_json) else 0)


def _audit_scheme(name: str, seed: int, *, add: bool, as_json: bool) -> bool:
    path = Path(name)
    is_built_in = name in BUILT_IN_FOLDERS
    if add and is_built_in:
        raise GraderError(f"--add needs a folder of your own: `mazemark init DIR --from {name}`")
    is_a_folder = is_built_in or path.suffix == ".toml" or (path / SCHEME_FILE).is_file()
    is_its_own_model = path.suffix == ".ipynb" and not add
    if (path / MARKS_FILE).is_file() and not is_a_folder:
        raise GraderError(f"{name} is a grading; leave out --scheme: `mazemark audit {name}`")
    if path.exists() and not (is_a_folder or is_its_own_model):
        raise GraderError(
            f"an audit needs a folder with a model: `mazemark init DIR --from {name} --model FILE`"
        )
    definition = read_definition(name, warn=warn)
    if add and not definition.path:
        raise GraderError(f"--add needs an assignment's folder, with an {SCHEME_FILE} of version 2")
    confinement.require()
    assignment = assignment_for(definition.scheme)
    report = run.audit(assignment, definition.path, seed, progress_bar, warn, add=add)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(report), indent=1))
    else:
        _show(report)
        if report.added and definition.path:
            _show_added(report.added, definition.path)
        elif report.is_blind:
            say("The audit cannot tell whether there are gaps.", "bold")
        elif report.has_gaps:
            hint = " --add writes cases for them." if definition.path else ""
            say(f"There are gaps.{hint}", "bold")
    return report.has_gaps


def _show(report: Report) -> None:
    say(f"The tests catch {report.caught:,} of {_some(report.mutants, 'mutant')}.", "bold")
    if report.inputs and report.caught < report.mutants:
        say("The others are shown only if an input exposes them, as they may be right.")
    if report.missed:
        _gap(f"They miss {len(report.missed):,} that an input exposes")
        _show_missed(report.missed)
    if report.unrun:
        _gap("No test runs these lines")
    for each in report.unrun[:_MOST_ROWS]:
        by = _UNREACHED if each.input is None else f"{_short(each.input)} does"
        say(f"  {each.file}:{each.line}  {_short(each.code)}  ({by})")
    _more(len(report.unrun) - _MOST_ROWS)
    if report.shared:
        _gap("All the cases share these, perhaps by chance")
    for trait in report.shared[:_MOST_ROWS]:
        say(f"  {trait.trait}")
        say(f"    {_short(trait.input)} gives {_short(trait.expected)}", "dim")
    _more(len(report.shared) - _MOST_ROWS)
    if any(score.is_full for score in report.scores):
        _gap("A program that does no work gets full marks")
    else:
        _heading("Programs that do no work")
    for score in report.scores:
        say(f"  {score.program} scores {round(score.mark, 2):g} out of {report.total:g}")
    _show_notes(report)
    say()
    for line in report.limits:
        say(f"Cut short: {line}", "yellow")
    if not report.has_gaps:
        say("No gap found.", "bold")


def _show_missed(missed: list[Missed]) -> None:
    by_input: dict[str, dict[tuple[str, int], list[Missed]]] = defaultdict(dict)
    for each in sorted(missed, key=lambda each: (bool(each.doubt), len(each.input))):
        by_input[each.input].setdefault((each.file, each.line), []).append(each)
    hidden = len(missed)
    for text, by_line in list(by_input.items())[:_MOST_INPUTS]:
        lines = list(by_line.values())[:_MOST_LINES]
        say(f"  On {_short(text)}", "bold")
        if doubt := lines[0][0].doubt:
            say(f"    ({doubt})", "dim")
        for each, *others in lines:
            hidden -= 1 + len(others)
            expected, observed = map(_short, _first_difference(each.expected, each.observed))
            before, after = _short(each.before).strip(), _short(each.after).strip()
            change = f"{each.file}:{each.line}  `{before}` -> `{after}`"
            more = f"  (and {len(others)} more here)" if others else ""
            say(f"    {change} gives {observed}, not {expected}{more}")
    _more(hidden)


def _first_difference(expected: str, observed: str) -> tuple[str, str]:
    pairs = zip_longest(expected.splitlines(), observed.splitlines(), fillvalue="(no line)")
    return next((pair for pair in pairs if pair[0] != pair[1]), (expected, observed))


def _show_notes(report: Report) -> None:
    notes, by_reason = [], defaultdict(list)
    for each in sorted(report.accidents, key=lambda each: each.is_mild):
        by_reason[each.depends_on, each.is_mild].append(each.case)
    for (reason, is_mild), cases in by_reason.items():
        advice = "Check that the task says." if is_mild else "Right programs may fail it."
        notes.append(f"The answer to {_cases(cases)} depends on {reason}. {advice}")
    if report.duplicates:
        pairs = [f"{each.case} (as {each.same_as})" for each in report.duplicates]
        notes.append(f"These cases are repeats: {listed(pairs)}.")
    if report.spare:
        notes.append(
            "These catch no mutant and run no line beyond the rest, but may catch other faults:"
            f" {_cases(report.spare)}."
        )
    if report.declined:
        notes.append(
            f"Only cases that are commented out expose {_some(report.declined, 'mutant')}."
        )
    if notes:
        _heading("Notes")
    for note in notes:
        say(f"  {note}")


def _show_added(added: Added, folder: Path) -> None:
    for file in dict.fromkeys(case.file for case in added.cases):
        doubts = [case.doubt for case in added.cases if case.file == file]
        sure, doubtful = doubts.count(""), sum(map(bool, doubts))
        parts = [_some(sure, "case")] * bool(sure) + [f"{doubtful} for you to decide on"] * bool(
            doubtful
        )
        say(f"Wrote {folder / file}, with {' and '.join(parts)}.", "bold")
    for step in added.steps:
        say(step, "bold")
    for each in added.left_out:
        say(f"Left out {_short(each.input)}: {each.why}")
    if not added.cases:
        say("Nothing was added.")


def _gap(title: str) -> None:
    say()
    say(f"✗ {title}", "bold red")


def _heading(title: str) -> None:
    say()
    say(title, "bold")


def _more(count: int) -> None:
    if count > 0:
        say(f"  and {count:,} more, which --json lists", "dim")


def _cases(names: list[str]) -> str:
    return listed([name.rpartition("::")[2] for name in names])


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _short(text: str) -> str:
    """Shorten a text to fit on one line. A blank text, or one with several lines, is quoted."""
    text = repr(text) if "\n" in text or not text.strip() else text
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"
