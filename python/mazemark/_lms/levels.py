"""Guessing how many levels of folders lie above the students.

Each folder is judged alone, by the names in it, and then a whole level is judged by its folders.
Two levels of folders are tutorials and students, unless a lower name repeats under two upper
folders or is a word for a version or a part. What can be read in two ways is reported, not decided.
"""

from collections import Counter
from enum import Enum, auto

from .._core.source import imported_modules
from .._intake import names
from .._intake.modules import Modules, module_at
from .._intake.tree import Item
from . import DOWNLOADS, plain


class Holds(Enum):
    """The kind of content that one folder seems to hold."""

    ONE_STUDENT = auto()
    VERSIONS = auto()
    """The folder holds several solutions, under names such as `old` and `new`."""
    ONE_FILE = auto()
    """The folder holds a misnamed file, or is a tutorial with one student's file."""
    ONE_FOLDER = auto()
    """The folder holds a student's own subfolder, or is a tutorial with one student's folder."""
    MODULE_AND_MORE = auto()
    """The folder holds a solution and code that it does not import.

    That may be a student's leftovers, or a tutorial's work beside a model solution.
    """
    SEVERAL = auto()
    """The folder holds work under several names, which might all be one student's."""
    STUDENTS = auto()
    DOWNLOAD = auto()
    """The folder holds files that Moodle, Canvas or Gradescope named."""


_CLASSES = Holds.STUDENTS, Holds.DOWNLOAD
Members = dict[Item, list[Item]]
"""A mapping from each folder to the items that would be its students if it were a tutorial."""


class Level(Enum):
    """The role of the items at one level of folders."""

    STUDENTS = auto()
    TUTORIALS = auto()
    UNCLEAR = auto()


def unwrapped(root: Item, modules: Modules) -> Item:
    """Return the folder that holds the whole class, inside any that merely wrap it."""
    while _level([root], modules, is_top=True) is Level.TUTORIALS:
        tutorials, students = descend([root], modules)
        if students or len(tutorials) > 1:
            break
        [root] = tutorials
    return root


def depths(root: Item, modules: Modules) -> list[int]:
    """Return how many levels of tutorial folders there are, or two answers if it is unclear."""
    folders, depth = [root], 0
    while (level := _level(folders, modules, is_top=depth == 0)) is Level.TUTORIALS:
        folders, depth = descend(folders, modules)[0], depth + 1
    return [depth, depth + 1] if level is Level.UNCLEAR else [depth]


def descend(folders: list[Item], modules: Modules) -> tuple[list[Item], list[Item]]:
    """Treat the contents of `folders` as tutorials. Return those, and any students beside them."""
    downloaded, others = _split_off_downloads(folders)
    tutorials, students = [], downloaded
    held = _held(others, modules)
    for folder in (item for item in others if item.is_folder):
        is_generic = names.is_generic(folder.name, modules)
        if held.get(folder) is Holds.ONE_STUDENT:
            if not is_generic:
                students.append(folder)
        elif folder.has_work or not is_generic:
            tutorials.append(_inside(folder, modules))
    below = [member for tutorial in tutorials for member in _members(tutorial, modules)]
    return tutorials, students + _loose_students(others, below, modules)


def is_a_class(folder: Item, modules: Modules) -> bool:
    return _holds(folder, modules) in (Holds.SEVERAL, *_CLASSES)


def _held(items: list[Item], modules: Modules) -> dict[Item, Holds]:
    """Judge what each folder holds, among the items that have any work."""
    held = {item: _holds(item, modules) for item in items if item.is_folder and item.has_work}
    plain_folders = [folder for folder, kind in held.items() if kind is Holds.ONE_STUDENT]
    if any(not names.is_generic(folder.name, modules) for folder in plain_folders):
        # Among students' folders, one with a solution and other code is a student's too.
        held |= {f: Holds.ONE_STUDENT for f, kind in held.items() if kind is Holds.MODULE_AND_MORE}
    return held


def _holds(folder: Item, modules: Modules) -> Holds:
    first = found = _holds_directly(folder, modules)
    while found is Holds.ONE_FOLDER:
        [folder] = _members(_inside(folder, modules), modules)
        found = _holds_directly(folder, modules)
    return found if found in _CLASSES else first


def _holds_directly(folder: Item, modules: Modules) -> Holds:
    folder = _inside(folder, modules)
    work = [item for item in folder.children if item.has_work]
    own_modules = [item for item in work if not item.is_folder and item.modules_held(modules)]
    if any(system.is_download(folder.children) for system in DOWNLOADS):
        return Holds.DOWNLOAD

    members = _members(folder, modules)
    solutions = [member for member in members if member.modules_held(modules)]
    numbered = [member for member in members if names.is_in_series(member.stem)]
    versions = [item for item in work if item not in members and item.modules_held(modules)]
    if own_modules and members:
        files = (item.entries[0] for item in reversed(own_modules))
        first_copies = {module_at(file.parts, modules): file for file in files}.values()
        imported = {name for file in first_copies for name in imported_modules(file.source())}
        if any(member.stem in imported for member in members):
            return Holds.ONE_STUDENT
    if len(solutions) > 1 or len(numbered) > 1 or (members and names.is_pile(folder.name)):
        return Holds.STUDENTS
    if own_modules and len(members) > 1 and all(member.is_folder for member in members):
        below = (item for member in members for item in _members(member, modules))
        if len({item.stem for item in below}) > len(members):  # a model beside tutorials
            return Holds.STUDENTS
    if own_modules:
        return Holds.MODULE_AND_MORE if members else Holds.ONE_STUDENT
    held = [module for item in versions + solutions for module in item.modules_held(modules)]
    if len(set(held)) < len(held):
        return Holds.VERSIONS
    if versions or not members:
        return Holds.ONE_STUDENT
    if len(members) > 1:
        return Holds.SEVERAL
    return Holds.ONE_FOLDER if members[0].is_folder else Holds.ONE_FILE


def _level(above: list[Item], modules: Modules, *, is_top: bool) -> Level:
    downloaded, others = _split_off_downloads(above)
    held = _held(others, modules)
    doubtful = {
        folder: _members(_inside(folder, modules), modules)
        for folder, kind in held.items()
        if kind is not Holds.ONE_STUDENT
    }
    if not doubtful:
        return Level.STUDENTS
    kinds = Counter(held[folder] for folder in doubtful)
    has_class = not kinds.keys().isdisjoint([Holds.SEVERAL, *_CLASSES])

    students = [f for f in held if f not in doubtful and not names.is_generic(f.name, modules)]
    students += _loose_students(others, _all_members(doubtful) if has_class else [], modules)

    if not students and kinds.keys() == {Holds.DOWNLOAD}:
        return Level.TUTORIALS
    if students or downloaded:
        return _beside_students(doubtful, kinds, students + downloaded)
    if Holds.MODULE_AND_MORE in kinds:
        return Level.UNCLEAR if has_class or _could_be_tutorials(doubtful) else Level.STUDENTS
    if has_class or Holds.VERSIONS in kinds:
        has_versions = any(_has_versions(folder, modules) for folder in doubtful)
        if Holds.VERSIONS in kinds or has_versions or _are_not_tutorials(doubtful):
            return Level.UNCLEAR
        return Level.TUTORIALS if is_top or not kinds.keys().isdisjoint(_CLASSES) else Level.UNCLEAR
    if not is_top or _repeats(doubtful):
        return Level.STUDENTS
    has_empty_handed = any(_is_empty_handed(item, modules) for item in others)
    return _of_one_each(doubtful, beside_empty_handed=has_empty_handed)


def _beside_students(doubtful: Members, kinds: Counter[Holds], students: list[Item]) -> Level:
    """Treat folders beside plain students as students too, unless one seems to hold students."""
    shapes = {names.shape(student.stem) for student in students}
    hides_a_student = any(
        names.has_digit(member.stem) and names.shape(member.stem) in shapes
        for folder, members in doubtful.items()
        if names.shape(folder.name) not in shapes
        for member in members
    )
    has_class = not kinds.keys().isdisjoint(_CLASSES)
    if has_class or hides_a_student or kinds[Holds.SEVERAL] >= len(students):
        return Level.UNCLEAR
    return Level.STUDENTS


def _of_one_each(doubtful: Members, *, beside_empty_handed: bool) -> Level:
    """Judge folders that each hold one thing, which leaves only the students' names in doubt."""
    below = _all_members(doubtful)
    if all(member.is_folder for member in below):
        is_unclear = beside_empty_handed or _are_not_tutorials(doubtful)
        return Level.UNCLEAR if is_unclear else Level.TUTORIALS
    if any(all(map(system.claims, below)) for system in DOWNLOADS):
        return Level.TUTORIALS
    if len(below) == 1 and not names.has_digit(below[0].stem):
        return Level.STUDENTS
    return Level.UNCLEAR


def _split_off_downloads(folders: list[Item]) -> tuple[list[Item], list[Item]]:
    """Split the folders' contents into what a system's download named, and the rest."""
    downloaded: list[Item] = []
    others: list[Item] = []
    for folder in folders:
        named = {item for system in DOWNLOADS for item in system.downloaded(folder.children)}
        downloaded += (item for item in folder.children if item in named)
        others += (item for item in folder.children if item not in named)
    return downloaded, others


def _inside(folder: Item, modules: Modules) -> Item:
    """Descend through folders that add nothing, such as `src` in `z1/src`."""
    while len(work := [item for item in folder.children if item.has_work]) == 1:
        if not work[0].is_folder or _members(folder, modules):
            break
        [folder] = work
    return folder


def _members(folder: Item, modules: Modules) -> list[Item]:
    """Return the work in a folder that is named as a student might be."""
    return [
        item
        for item in folder.children
        if item.has_work and not names.adds_nothing(item.stem, folder.name, modules)
    ]


def _loose_students(items: list[Item], below: list[Item], modules: Modules) -> list[Item]:
    """Return the files that are students' work, ignoring a few scripts beside the class `below`."""
    unpacked = {item.name for item in items if item.is_folder}
    files = [
        item
        for item in items
        if item.has_work and not item.is_folder
        if item.stem not in unpacked and not names.is_generic(item.stem, modules)
    ]
    if len(files) >= len(below):
        return files
    return [file for file in files if not plain.is_script(file, modules)]


def _all_members(doubtful: Members) -> list[Item]:
    return [member for members in doubtful.values() for member in members]


def _repeats(doubtful: Members) -> bool:
    uses = Counter(stem for members in doubtful.values() for stem in {m.stem for m in members})
    return any(count > 1 for count in uses.values())


def _could_be_tutorials(doubtful: Members) -> bool:
    """Return whether the folders hold more than a stray file, under names that may be students'."""
    below = _all_members(doubtful)
    is_more_than_a_scrap = len(below) > 1 or any(names.has_digit(item.stem) for item in below)
    return is_more_than_a_scrap and not _are_not_tutorials(doubtful)


def _are_not_tutorials(doubtful: Members) -> bool:
    """Return whether a lower name repeats, or only the upper folders have student numbers."""
    return _repeats(doubtful) or any(
        names.is_number(folder.name)
        and all(names.could_be_a_date(m.stem) or not names.is_number(m.stem) for m in members)
        for folder, members in doubtful.items()
    )


def _has_versions(folder: Item, modules: Modules) -> bool:
    return any(
        item.is_folder and item.modules_held(modules) and names.is_generic(item.name, modules)
        for item in _inside(folder, modules).children
    )


def _is_empty_handed(item: Item, modules: Modules) -> bool:
    """Return whether the item could be the folder of a student who handed in no code."""
    is_flat_folder = item.is_folder and not any(child.is_folder for child in item.children)
    return is_flat_folder and not item.has_work and not names.is_generic(item.name, modules)
