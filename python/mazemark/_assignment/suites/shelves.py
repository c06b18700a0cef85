"""The files that suites are taken from: an assignment's folder on disk, or its stored copy."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path, PurePosixPath

from mazemark_common.files import read_file

from ..._core.source import module_file
from ..._util.errors import GraderError
from ..._util.filenames import natural
from ..paths import CASES, MOST_BYTES, MOST_FILES, files_below, fits, is_a_glob, matching, places_of
from ..scheme import SCHEME_FILE, Group, Scheme
from .companions import Shelf, companions_of
from .files import is_named_as_tests, python_in, read_suite_file


def files_of_suites(scheme: Scheme, shelf: Shelf) -> Iterator[str]:
    """Yield the test files, and the other files that they need."""
    for name, group in scheme.tested.items():
        for path in suite_paths(name, group, shelf):
            file = read_suite_file(path, shelf.read(path))
            codes, beside = python_in(file.kind, file.sources), _providable(scheme, shelf)
            yield path
            yield from companions_of(path, codes, beside, is_python=file.kind == "python").files


def suite_paths(name: str, group: Group, shelf: Shelf) -> list[str]:
    """Return a group's test files. In a folder, only files named like `test_*.py` count."""
    paths = []
    for pattern in group.tests:
        found = sorted(shelf.matching(pattern), key=natural)
        if found != [pattern] and not is_a_glob(pattern):
            found = list(filter(is_named_as_tests, found))
        if not found:
            raise GraderError(f"{SCHEME_FILE}: `groups.{name}.tests`: there is no file {pattern}")
        paths += found
    return list(dict.fromkeys(paths))


def disk_shelf(folder: Path, modules: Sequence[str], own_paths: Sequence[str | Path]) -> Shelf:
    """Return the files of a folder, except the marker's own and those among students' work."""
    marker = [Path(path).resolve() for path in own_paths]
    marker = [path for path in marker if not folder.resolve().is_relative_to(path)]
    signs = {"results.sqlite", *(module_file(module).rpartition("/")[2] for module in modules)}

    @cache
    def files_at(pattern: str) -> list[str]:
        try:
            places = [folder / pattern] if (folder / pattern).exists() else []
            places = places or (sorted(folder.glob(pattern)) if is_a_glob(pattern) else [])
        except (OSError, ValueError):  # for example, the string is too long for a file name
            return []
        found: list[str] = []
        for place in places:
            below = (
                []
                if is_markers(place)
                else list(islice(files_below(place, folder), MOST_FILES + 1))
            )
            deeper = (name for name in below if (folder / name).parent != place)
            if not (place.is_dir() and any(Path(name).name in signs for name in deeper)):
                found += (name for name in below if not is_markers(folder / name))
        return sorted(found)

    def is_markers(path: Path) -> bool:
        is_a_grading = (path / "results.sqlite").exists()
        return is_a_grading or any(map(path.resolve().is_relative_to, marker))

    return Shelf(files_at, lambda name: read_file(folder / name, MOST_BYTES))


def stored_shelf(scheme: Scheme, *, with_tests: bool = False) -> Shelf:
    """Return the scheme's files that may be provided, or all of them if `with_tests`."""
    files = scheme.files
    folders = {folder for name in files for folder in places_of(name)}

    def files_at(pattern: str) -> list[str]:
        if pattern in files:
            return [pattern]
        return matching(files, (pattern,)) if pattern in folders or is_a_glob(pattern) else []

    shelf = Shelf(files_at, files.__getitem__)
    return shelf if with_tests else _providable(scheme, shelf)


def _providable(scheme: Scheme, shelf: Shelf) -> Shelf:
    """Leave out the model, the cases, and any file with the name of a students' module."""
    groups = scheme.tested.values()
    secret = {scheme.model, scheme.generator, scheme.assignment, SCHEME_FILE}
    secret.update(name for group in groups for name in (group.model, group.check_file))
    if scheme.with_cases:
        secret.update(group.cases or CASES for group in scheme.with_cases.values())
        secret.add(CASES)
    stems = {module.rpartition(".")[2].lower() for module in scheme.modules}

    def may_be_provided(name: str) -> bool:
        path = PurePosixPath(name)
        is_a_module = path.suffix in (".py", ".ipynb") and path.stem.lower() in stems
        return not is_a_module and not any(fits(p, s) for p in places_of(name) for s in secret if s)

    return Shelf(lambda pattern: list(filter(may_be_provided, shelf.matching(pattern))), shelf.read)
