"""The command `similar`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .._assignment.folder import Definition, read_definition
from .._grading.graded import Graded
from .._grading.opening import open_finished, open_in_memory, ready_to_run
from .._grading.trust import Needs
from .._sandbox import confinement
from .._util.errors import GraderError
from .._util.phrases import listed
from . import options
from .display import errors, say, warn

if TYPE_CHECKING:
    from .._similar.comparison import Comparison
    from .._similar.groups import Pair

_MOST_GROUPS_LISTED, _MOST_NOTES_LISTED = 10, 20


@click.command()
@click.argument("source", type=options.EXISTING)
@click.option(
    "--out", metavar="DIR", required=True, type=options.PATH, help="The folder for the report."
)
@click.option(
    "--starter",
    "starters",
    type=options.EXISTING,
    multiple=True,
    help="The starter code that you handed out, which is then ignored: a file, a folder or a"
    " zip. Can be repeated.",
)
@click.option(
    "--archive",
    "archives",
    type=options.EXISTING,
    multiple=True,
    help="Submissions from a past term, or public solutions. They are compared with the class,"
    " but not with each other. Can be repeated.",
)
@options.layout
@options.scheme
@click.option(
    "--module",
    metavar="NAME",
    help="The name of the file that students hand in, without .py.  [default: the most common"
    " name]",
)
@click.option(
    "--run",
    is_flag=True,
    help="Also run the programs and compare the values that they compute, which can find a"
    " copy that was rewritten.",
)
@options.no_sandbox
@options.trust
def similar(
    source: Path,
    out: Path,
    starters: tuple[Path, ...],
    archives: tuple[Path, ...],
    layout: str | None,
    scheme: str | None,
    module: str | None,
    run: bool,
    no_sandbox: bool,
    trust: bool,
) -> None:
    """Find similar submissions, for plagiarism detection.

    SOURCE is a folder or a zip file of submissions, or the results folder of `mazemark grade`. The
    report is evidence for a person to judge. Nothing is uploaded, and no mark changes. Students'
    code is run only if you give --run.

    \b
    Examples:
      mazemark similar submissions.zip --out similar
      mazemark similar marks --out similar --run --starter maze.py --archive last_year.zip
    """
    # Here, so that the other commands need not load NumPy.
    from .._similar.comparison import Comparison
    from .._similar.pages import INDEX_FILE, PAIRS_FILE, check_folder, write_pages
    from .._similar.sources import Reading, is_a_gradebook
    from .._similar.traces import Tracing

    if out.resolve() in (path.resolve() for path in (source, *starters, *archives)):
        raise GraderError(f"{out} is among what is read: give --out a folder of its own")
    check_folder(out)
    definition = read_definition(scheme, module) if scheme else None
    if run and not (definition or is_a_gradebook(source)):
        raise GraderError("--run needs the assignment's inputs: give --scheme, or a grading")
    if no_sandbox and not run:
        raise GraderError("--no-sandbox goes only with --run")
    if run and not no_sandbox:
        confinement.require()
    named = (module.removesuffix(".py"),) if module else ()
    modules = definition.scheme.modules if definition else named
    skip = tuple(map(str, [out, *starters, *archives]))
    with errors.status("Comparing"):
        graded = _graded(source, definition, trust, confined=not no_sandbox) if run else None
        reading = Reading(graded.scheme.modules if graded else modules, layout, skip, trust)
        comparison = Comparison(
            source, archives, starters, reading, Tracing(graded) if graded else None
        )
        write_pages(comparison, out)
    _warn_of_gaps(comparison)
    _list_findings(comparison)
    say(f"Wrote {out / PAIRS_FILE} and {out / INDEX_FILE}")


def _graded(source: Path, definition: Definition | None, trust: bool, *, confined: bool) -> Graded:
    """Return the assignment with its tests: those of `--scheme`, or else those of the grading."""
    if not definition:
        with open_finished(source if source.is_dir() else source.parent, Needs(trust)) as book:
            return ready_to_run(book, confined=confined)
    hidden = tuple(str(path.absolute()) for path in (source, definition.path) if path)
    with open_in_memory(definition, 0, hidden, confined=confined) as (record, evidence):
        return Graded(record, evidence, may_add=False)


def _warn_of_gaps(comparison: "Comparison") -> None:
    notes, of_all = comparison.notes, f"of the {len(comparison.members)} programs"
    for about, note in notes[:_MOST_NOTES_LISTED]:
        warn(f"{about}: {note}")
    if len(notes) > _MOST_NOTES_LISTED:
        warn(f"the page has {len(notes) - _MOST_NOTES_LISTED} more notes")
    if comparison.lacking_versions:
        warn(
            "these handed in several versions at once, of which a grading keeps only one:"
            f" {listed(comparison.lacking_versions)}. To compare all, give the submissions"
        )
    if comparison.too_short:
        warn(f"{len(comparison.too_short)} {of_all} are too short to tell")
    if comparison.too_common:
        warn(
            f"{len(comparison.too_common)} {of_all} have nearly all their code in common with many"
            " others: look at the highest pairs, or give it as --starter"
        )
    if comparison.runs and (untelling := comparison.runs.untelling()):
        troubles = Counter(filter(None, untelling.values())).most_common(3)
        why = ", ".join(f"{count} × {trouble}" for trouble, count in troubles)
        warn(
            f"{len(untelling)} {of_all} compute too little that is unusual to tell by running them"
            + f" ({why})" * bool(why)
        )


def _list_findings(comparison: "Comparison") -> None:
    def names(*pairs: "Pair") -> str:
        indices = sorted({index for pair in pairs for index in (pair.a, pair.b)})
        return listed([comparison.members[index].id for index in indices])

    groups = comparison.groups
    grouped = {index for pairs in groups for pair in pairs for index in (pair.a, pair.b)}
    commented = (pair for pair in comparison.with_comments if not grouped >= {pair.a, pair.b})
    sections = [
        [f"{pairs[0].score:.2f}  {names(*pairs)}" for pairs in groups],
        [f"{pair.score:.2f}  {names(pair)}: far above the rest" for pair in comparison.apart],
        [f"Identical files: {names(*pairs)}" for pairs in comparison.identical],
        [
            f"Comments that nobody else has: {names(pair)}"
            for pair in commented
            if comparison.has_starter
        ],
    ]
    for lines in sections:
        for line in lines[:_MOST_GROUPS_LISTED]:
            say(line)
        if len(lines) > _MOST_GROUPS_LISTED:
            say(f"and {len(lines) - _MOST_GROUPS_LISTED} more, on the page")
    if not any(sections):
        say("No pair stands out")
    elif not comparison.has_starter:
        warn("code that was handed out can cause a match: give any as --starter")
    found = {0: "no group", 1: "1 group"}.get(len(groups), f"{len(groups)} groups")
    say(f"{len(comparison.members)} programs compared: {found} to look at", "bold")
