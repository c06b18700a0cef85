"""From a scheme to its assignment."""

from functools import lru_cache
from importlib import import_module
from typing import Any

from .._util.errors import GraderError
from .assignment import Assignment
from .scheme import FOLDER_FILE, BuiltInScheme, FolderScheme, Scheme, parse_scheme, scheme_text

_BUILT_IN = {"maze": ("maze.hooks", "Mazes"), "tangram": ("tangram.hooks", "Tangrams")}


def assignment_for(scheme: Scheme, *, confined: bool = True) -> Assignment:
    """`confined` says how a model solution is run."""
    from .folder_assignment import FolderAssignment

    kind: Any = FolderAssignment
    if isinstance(scheme, BuiltInScheme):
        module, name = _BUILT_IN[scheme.assignment]
        kind = getattr(import_module(f"mazemark.builtin.{module}"), name)
    elif isinstance(scheme, FolderScheme) and scheme.assignment:
        kind = _own_class(scheme)
    assignment: Assignment = kind(scheme)
    assignment.confined = confined
    return assignment


def like_of(name: str) -> Assignment:
    return assignment_for(parse_scheme(scheme_text(name)))


def lecturers_code(scheme: FolderScheme, key: str) -> dict[str, Any]:
    """The names that the file under `key` defines. It runs here, with the marker's rights."""
    name = getattr(scheme, key)
    try:
        return _run(name, scheme.files[name])
    except Exception as error:
        raise GraderError(
            f"{FOLDER_FILE}: `{key}`: {name} raises {type(error).__name__}: {error}"
        ) from error


@lru_cache(16)
def _run(name: str, source: bytes) -> dict[str, Any]:
    names = {"__name__": __name__}
    exec(compile(source, name, "exec", dont_inherit=True), names)
    return names


def _own_class(scheme: FolderScheme) -> type[Assignment]:
    found = [
        value
        for value in lecturers_code(scheme, "assignment").values()
        if isinstance(value, type)
        and issubclass(value, Assignment)
        and value.__module__ == __name__
    ]
    where = f"{FOLDER_FILE}: `assignment`: {scheme.assignment}"
    if len(found) != 1:
        raise GraderError(f"{where} must define one subclass of FolderAssignment or of Assignment")
    if missing := sorted(found[0].__abstractmethods__):
        raise GraderError(f"{where} lacks the methods {', '.join(missing)}")
    return found[0]
