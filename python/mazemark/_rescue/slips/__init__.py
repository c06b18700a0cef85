"""The kinds of slip. Each module yields, for each slip that it suspects, a list of rival edits."""

from collections.abc import Iterator

from ..runner import Version, VersionRunner
from ..source import Edit
from . import file_names, imports, names, prints, syntax, trial_code, wordings


def rival_edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    """Those that stop the code come first, and those that need runs to find come last."""
    for kind in syntax, imports, trial_code, names, file_names, prints, wordings:
        for rivals in kind.edits(runner, version):
            distinct = {frozenset(edit.changes.items()): edit for edit in rivals if edit.changes}
            yield list(distinct.values())
