"""Loading a lecturer's own code: a class of hooks, a generator or a checker.

That code is trusted. It runs in the grader's process, with the marker's rights.
"""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .._util.errors import GraderError
from .folder import read_definition
from .scheme import BUILT_IN_HOOKS, SCHEME_FILE, Scheme

if TYPE_CHECKING:
    from .assignment import Assignment


def assignment_for(scheme: Scheme, *, confined: bool = True) -> "Assignment":
    """Return a scheme's assignment. `confined` says whether its model runs in the sandbox."""
    from .assignment import Assignment

    kind = Assignment
    if scheme.assignment in BUILT_IN_HOOKS:
        kind = import_module(f"mazemark.builtin.{scheme.assignment}.hooks").Hooks
    elif scheme.assignment:
        classes = (
            v
            for v in _names(scheme, "assignment", scheme.assignment).values()
            if isinstance(v, type)
        )
        found = {c for c in classes if issubclass(c, Assignment) and c.__module__ == __name__}
        if len(found) != 1:
            where = f"{SCHEME_FILE}: `assignment`: {scheme.assignment}"
            raise GraderError(f"{where} must define one subclass of Assignment")
        [kind] = found
    assignment = kind(scheme)
    assignment.confined = confined
    return assignment


def like_of(name: str) -> "Assignment":
    """Return a built-in assignment."""
    return assignment_for(read_definition(name).scheme)


def lecturers_function(scheme: Scheme, key: str, path: str, name: str) -> Callable[..., Any]:
    """Return a function from the file that the scheme names under `key`."""
    function: object = _names(scheme, key, path).get(name)
    if not callable(function):
        raise GraderError(f"{SCHEME_FILE}: `{key}`: {path} has no function `{name}`")
    return function


def _names(scheme: Scheme, key: str, path: str) -> dict[str, Any]:
    try:
        return _run(path, scheme.files[path])
    except Exception as error:
        raise GraderError(
            f"{SCHEME_FILE}: `{key}`: {path} raises {type(error).__name__}: {error}"
        ) from error


@lru_cache(64)
def _run(path: str, source: bytes) -> dict[str, Any]:
    names = {"__name__": __name__}
    exec(compile(source, path, "exec", dont_inherit=True), names)
    return names
