"""Each kind of slip has a module, which yields a list of rival edits for each slip it suspects."""

from collections.abc import Iterator

from ..runner import Version, VersionRunner
from ..source import Edit
from . import file_names, imports, names, prints, prompts, syntax, trial_code, variables, wordings


def rival_edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    """Yield each slip's edits: first for slips that stop the code, last for those found by runs."""
    for kind in (
        syntax,
        imports,
        trial_code,
        names,
        variables,
        file_names,
        prompts,
        prints,
        wordings,
    ):
        for rivals in kind.edits(runner, version):
            distinct = {frozenset(edit.changes.items()): edit for edit in rivals if edit.changes}
            yield list(distinct.values())
