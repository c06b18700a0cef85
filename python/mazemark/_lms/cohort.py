"""A folder or a zip, read as one submission for each student."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice

from .._core.runs import Files
from .._core.source import source_text, words_in
from .._intake.gathering import MOST_BYTES
from .._intake.hand_in import HandIn, all_versions, read_hand_in
from .._intake.listing import Entry
from .._intake.modules import Modules, module_at
from .._intake.notebooks import is_notebook
from .._intake.upload import Student
from .._util.errors import GraderError
from . import SYSTEMS, layouts, levels
from .layouts import Layout

_MOST_SAMPLED = 50


class Cohort:
    """The students of one batch. Iterating reads their hand-ins, one at a time."""

    def __init__(
        self, entries: list[Entry], modules: Modules, layout: Layout | None, last: Layout | None
    ) -> None:
        """Use `layout`, or else guess one, preferring `last`, the layout of an earlier batch."""
        self._modules = modules
        self._grouping = layouts.read(entries, modules, layout, last)
        self.layout = taken = self._grouping.layout
        self._is_certain = taken in (layout, last) or SYSTEMS[taken.name].has_download
        self.students = list(self._grouping.uploads)
        self.roster = self._grouping.roster
        self.passed_over = layouts.paths(self._grouping.passed_over)

    def tutorial(self, student: Student, known: Collection[str]) -> str:
        """Return the student's tutorial. The batch's enclosing folder counts if it is `known`."""
        wrapper = self._grouping.wrapper
        return self._grouping.tutorials[student] or (wrapper if wrapper in known else "")

    def upload_name(self, student: Student) -> str:
        return self._grouping.uploads[student][0].sources[0].name

    def entries_of(self, student: Student) -> list[Entry]:
        return [entry for upload in self._grouping.uploads[student] for entry in upload.entries]

    def versions_of(self, student: Student) -> Iterator[tuple[str, Files]]:
        return all_versions(self._grouping.uploads[student], self._modules)

    def __iter__(self) -> Iterator[HandIn]:
        is_a_class = None if self._is_certain else partial(levels.is_a_class, modules=self._modules)
        for uploads in self._grouping.uploads.values():
            yield read_hand_in(uploads, self._modules, is_a_class)


def likeliest_module(entries: list[Entry], classes: Mapping[str, str]) -> str | None:
    """Guess which module the files are, given each one's main class. The first wins a tie.

    Return `None` if there is code, but none of it has such a name or such a class.
    """
    code = [entry for entry in entries if entry.is_python]
    votes = Counter(dict.fromkeys(classes, 0))
    for entry in code:
        name = entry.name.rpartition("_")[2]  # a flat download puts the student in front
        votes.update(module for module in classes if module_at((name,), (module,)))
    if not votes.total():
        for entry in islice((e for e in code if e.size <= MOST_BYTES), _MOST_SAMPLED):
            with suppress(GraderError):
                words = set(words_in(source_text(entry.read())))
                votes.update(module for module, name in classes.items() if name in words)
    has_code = bool(code) or any(map(is_notebook, entries))
    return votes.most_common(1)[0][0] if votes.total() or not has_code else None
