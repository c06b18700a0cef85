"""Choosing a batch's layout, and grouping its files by student."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .._intake.listing import Entry
from .._intake.modules import Modules
from .._intake.tree import Item
from .._intake.upload import Student, Upload
from .._util.errors import GraderError, ListError
from .._util.phrases import counted, listed
from . import DOWNLOADS, PLAIN, SYSTEMS, levels, plain

NAMES = [system.name for system in (PLAIN, *DOWNLOADS)]
_TUTORIALS = "tutorials"


class Layout(NamedTuple):
    name: str
    depth: int
    """The number of levels of tutorial folders above the students."""

    def __str__(self) -> str:
        return "/".join([*[_TUTORIALS] * self.depth, self.name])

    @classmethod
    def parse(cls, text: str) -> "Layout":
        *above, name = text.lower().split("/")
        if name not in NAMES or set(above) - {_TUTORIALS}:
            choices = f"{', '.join(NAMES)}, each with or without `{_TUTORIALS}/` in front"
            raise GraderError(f"the layout {text!r} is not one of {choices}")
        return cls(name, len(above))


class Grouping(NamedTuple):
    layout: Layout
    uploads: dict[Student, list[Upload]]
    tutorials: dict[Student, str]
    passed_over: list[Item]
    wrapper: str
    """The name of the folder that holds all the students. It may be one tutorial's."""
    roster: str


def read(
    entries: list[Entry], modules: Modules, layout: Layout | None, last: Layout | None = None
) -> Grouping:
    """Group a batch by student. With no layout, raise `ListError` if the likely ones disagree.

    The `last` layout that was given is used again, unless these names are from another system.
    """
    root = Item(entries)
    top = levels.unwrapped(root, modules)
    if layout:
        return _grouping(root, top, layout, modules)
    likely = [
        Layout(name, depth)
        for depth in levels.depths(top, modules)
        for name in _likely_names(_items(top, depth, modules), modules)
    ]
    if last and last.name in {guess.name for guess in likely}:
        return _grouping(root, top, last, modules)
    groupings = [_grouping(root, top, guess, modules) for guess in likely]
    if any(grouping.uploads.keys() != groupings[0].uploads.keys() for grouping in groupings):
        raise ListError(_choice_between(groupings))
    return groupings[0]


def _items(top: Item, depth: int, modules: Modules) -> list[Item]:
    """Return the files and folders at the level where the students are."""
    folders, items = [top], []
    for _ in range(depth):
        folders, students = levels.descend(folders, modules)
        items += students
    return items + [item for folder in folders for item in folder.children]


def _likely_names(items: list[Item], modules: Modules) -> list[str]:
    likely = [system for system in DOWNLOADS if any(map(system.claims, items))]
    if not likely or (len(likely) == 1 and likely[0].is_doubtful(items, modules)):
        likely.append(PLAIN)
    return [system.name for system in likely]


def _grouping(root: Item, top: Item, layout: Layout, modules: Modules) -> Grouping:
    items, system = _items(top, layout.depth, modules), SYSTEMS[layout.name]
    found = list(system.uploads(items, modules))
    if found and system.has_download:
        # Work that came by email is often dropped in among the rest.
        taken = {source for upload in found for source in upload.sources}
        found = [*_merged(found), *plain.dropped_in([i for i in items if i not in taken], modules)]
    uploads: dict[Student, list[Upload]] = {}
    first_named: dict[str, Student] = {}
    tutorials = {}
    for upload in sorted(found, key=lambda upload: upload.student.id):
        student = first_named.setdefault(upload.student.id, upload.student)
        uploads.setdefault(student, []).append(upload._replace(student=student))
        below_top = upload.sources[0].parts[len(top.parts) : -1]
        tutorials[student] = "/".join(below_top[: layout.depth])
    return Grouping(
        layout, uploads, tutorials, _passed_over(root, found), top.name, system.roster(items)
    )


def _merged(uploads: Iterable[Upload]) -> list[Upload]:
    """Join the uploads of each student, since a flat download has an item for each file."""
    together = defaultdict(list)
    for upload in uploads:
        together[upload.student, upload.time, upload.sources[0].parts[:-1]].append(upload)
    return [
        found[0]._replace(
            sources=[source for upload in found for source in upload.sources],
            entries=[entry for upload in found for entry in upload.entries],
            is_late=any(upload.is_late for upload in found),
        )
        for found in together.values()
    ]


def _passed_over(root: Item, uploads: list[Upload]) -> list[Item]:
    taken = {source.parts for upload in uploads for source in upload.sources}
    holders = {parts[:depth] for parts in taken for depth in range(len(parts))}
    passed_over, folders = [], [root]
    for folder in folders:
        for item in folder.all_children:
            if item.parts in holders:
                folders.append(item)
            elif item.parts not in taken:
                passed_over.append(item)
    return passed_over


def _choice_between(groupings: list[Grouping]) -> str:
    everywhere = set.intersection(*(set(grouping.uploads) for grouping in groupings))
    lines = ["the submissions can be read in more than one way, so choose one:"]
    for grouping in groupings:
        # List first the students on whom the groupings differ.
        students = sorted(grouping.uploads, key=lambda student: student in everywhere)
        line = f"  --layout {grouping.layout}  gives {counted([s.id for s in students], 'student')}"
        if lost := [item for item in grouping.passed_over if item.has_work]:
            line += f", and skips {listed(paths(lost))}"
        lines.append(line)
    return "\n".join(lines)


def paths(items: list[Item]) -> list[str]:
    return ["/".join(item.parts) for item in items]
