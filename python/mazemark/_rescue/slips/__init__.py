"""The kinds of slip: mechanical mistakes, such as a missing colon, that a small edit fixes.

Each kind has a module whose `edits` function yields a list of alternative edits for each slip that
it suspects.
"""

from collections.abc import Iterator

from ..runner import Version, VersionRunner
from ..source import Edit
from . import file_names, imports, names, prints, prompts, syntax, trial_code, variables, wordings


def rival_edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    """Yield each suspected slip's alternative edits, starting with slips that stop the code."""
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
