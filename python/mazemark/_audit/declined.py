"""The doubtful cases that a lecturer has seen, and has left commented out."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from mazemark_common.text import for_terminal

from .._assignment.feeds.calls import CallFeed
from .._assignment.folder import text_of
from .._util.text import plain, read_text
from .formats import calls_in_comments, doubts_in
from .subject import Subject

DOUBTS = "audit-doubtful"
"""The stem of the files, at the top of the folder, for doubtful inputs that are whole files."""
_LARGEST_FILE = 1 << 24


class Declined:
    def __init__(self, subject: Subject, folder: Path | None) -> None:
        self._subject, self._texts = subject, list[str]()
        found = [*self._calls()] if subject.scheme.has_model else []
        for path in sorted(folder.glob(f"{DOUBTS}*.md")) if folder else ():
            self._texts.append(plain(read_text(path, _LARGEST_FILE)))
            found += (
                case for case in doubts_in(self._texts[-1]) if case[0] in subject.scheme.tested
            )
        self.cases = list(dict.fromkeys(found))
        """Each has a group and an input."""

    def has_trait(self, shared: str, texts: Iterable[str]) -> bool:
        """Tell whether a declined case has this for its reason, or is among those that lack it."""
        is_named = any(for_terminal(shared) in text for text in self._texts)
        return is_named or not {text for _, text in self.cases}.isdisjoint(texts)

    def _calls(self) -> Iterator[tuple[str, str]]:
        assignment, files = self._subject.assignment, self._subject.scheme.files
        of_cases = {f"{case.stem}.txt" for case in assignment.cases(self._subject.drawn)}
        suites = {path for feed in assignment.suites for path in feed.files if path.endswith(".py")}
        topics = {(t.group, t.trial.input) for t in self._subject.tests if not t.rules.suite}
        topics |= {(each.group, each.text) for each in assignment.examples}
        feeds = {n: feed for n, feed in assignment.feeds.items() if isinstance(feed, CallFeed)}
        functions = {(g, feeds[g].topic(text).function) for g, text in topics if g in feeds}
        for path in sorted((of_cases | suites) & files.keys()) if feeds else ():
            self._texts.append(text_of(files, path))
            for text in calls_in_comments(self._texts[-1]):
                for group, feed in feeds.items():
                    with suppress(ValueError):  # it parses, but does not compile
                        if (name := feed.topic(text).function) and (group, name) in functions:
                            yield group, text
