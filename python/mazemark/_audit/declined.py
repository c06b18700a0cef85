"""Finding the doubtful cases that a lecturer has seen, and has left commented out."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .._assignment.feeds import CallFeed, SuiteFeed
from .._core.source import source_text
from .._util.text import plain, read_text
from .formats import calls_in_comments, doubts_in
from .subject import Subject

DOUBTS = "audit-doubtful"
"""The start of the name of each top-level file that lists doubtful whole-file inputs."""
_LARGEST_FILE = 1 << 24


def declined_cases(subject: Subject, folder: Path | None) -> list[tuple[str, str]]:
    """Return the group and the input of each case that the lecturer has declined."""
    found = list(_calls(subject))
    for path in sorted(folder.glob(f"{DOUBTS}*.md")) if folder else ():
        doubts = doubts_in(plain(read_text(path, _LARGEST_FILE)))
        found += (case for case in doubts if case[0] in subject.scheme.with_cases)
    return list(dict.fromkeys(found))


def _calls(subject: Subject) -> Iterator[tuple[str, str]]:
    """Yield the calls of the model that are commented out in each group's files."""
    assignment, files = subject.assignment, subject.scheme.files
    cases = assignment.cases(subject.drawn)
    for group, feed in assignment.feeds.items():
        folders = {case.stem.rpartition("/")[0] for case in cases if group in case.groups}
        paths = {p for p in files if p.endswith(".txt") and p.rpartition("/")[0] in folders}
        paths.update(feed.files if isinstance(feed, SuiteFeed) else ())
        for path in sorted(paths) if isinstance(feed, CallFeed) else ():
            for text in calls_in_comments(source_text(files[path])):
                with suppress(ValueError):  # it parses, but does not compile
                    yield from [(group, text)] if feed.topic(text).function else ()
