"""The command `similar`."""

from pathlib import Path

import click

from .._assignment.folder import read_definition
from .._util.errors import GraderError
from .._util.phrases import listed
from . import options
from .display import errors, say, warn

_MOST_GROUPS_LISTED, _MOST_NOTES_LISTED = 10, 20


@click.command()
@click.argument("source", type=options.EXISTING)
@click.option("--out", metavar="DIR", required=True, type=options.PATH, help="Where the pages go.")
@click.option(
    "--starter",
    "starters",
    type=options.EXISTING,
    multiple=True,
    help="What was handed out: a file, a folder or a zip.",
)
@click.option(
    "--archive",
    "archives",
    type=options.EXISTING,
    multiple=True,
    help="A past term, or public solutions. Compared only with the class.",
)
@options.layout
@options.scheme
@click.option("--module", metavar="NAME", help="What students hand in.  [default: the commonest]")
@options.trust
def similar(
    source: Path,
    out: Path,
    starters: tuple[Path, ...],
    archives: tuple[Path, ...],
    layout: str | None,
    scheme: str | None,
    module: str | None,
    trust: bool,
) -> None:
    """Find submissions that are alike, as evidence for a person to judge.

    SOURCE is anything that `grade` takes, or the folder of a grading. No student's code is run,
    nothing is uploaded, and no mark changes.

    \b
    Examples:
      mazemark similar submissions.zip --out similar
      mazemark similar marks --out similar --starter maze.py --archive last_year.zip
    """
    # Here, so that the other commands need not load NumPy.
    from .._similar.comparison import Comparison
    from .._similar.pages import INDEX_FILE, PAIRS_FILE, check_folder, write_pages
    from .._similar.sources import Reading

    if out.resolve() in (path.resolve() for path in (source, *starters, *archives)):
        raise GraderError(f"{out} is among what is read: give --out a folder of its own")
    check_folder(out)
    if scheme:
        module = read_definition(scheme, module).scheme.module
    skip = tuple(map(str, [out, *starters, *archives]))
    with errors.status("Comparing"):
        reading = Reading(module and module.removesuffix(".py"), layout, skip, trust)
        comparison = Comparison(source, archives, starters, reading)
        write_pages(comparison, out)

    members, groups, notes = comparison.members, comparison.groups, comparison.notes
    for about, note in notes[:_MOST_NOTES_LISTED]:
        warn(f"{about}: {note}")
    if len(notes) > _MOST_NOTES_LISTED:
        warn(f"the page has {len(notes) - _MOST_NOTES_LISTED} more notes")
    if comparison.too_short:
        warn(f"{len(comparison.too_short)} of the {len(members)} programs are too short to tell")
    if comparison.too_common:
        warn(
            f"{len(comparison.too_common)} of the {len(members)} programs have nearly all their"
            " code in common with many others: look at the highest pairs, or give it as --starter"
        )
    for pairs in groups[:_MOST_GROUPS_LISTED]:
        indices = sorted({index for pair in pairs for index in (pair.a, pair.b)})
        say(f"{pairs[0].score:.2f}  {listed([members[index].id for index in indices])}")
    if not groups:
        a, b, score = comparison.pairs[0]
        say(f"The highest pair scores {score:.2f}: {members[a].id}, {members[b].id}")
    found = {0: "no group", 1: "1 group"}.get(len(groups), f"{len(groups)} groups")
    say(f"{len(members)} programs compared: {found} to look at", "bold")
    say(f"Wrote {out / PAIRS_FILE} and {out / INDEX_FILE}")
