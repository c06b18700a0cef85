"""Checking a lecturer's assignment, and getting its answers, before any student is run."""

import sys
from importlib.machinery import PathFinder

from .._core.verdicts import Test
from .._sandbox import confinement
from .._util.errors import GraderError
from .loading import assignment_for
from .scheme import FOLDER_FILE, FolderScheme, Scheme


def answer_cases(
    scheme: Scheme, seed: int, *, confined: bool
) -> tuple[dict[str, str], list[Test], list[str]]:
    """For an executor: the cases, their tests, and any warnings."""
    if confined:
        confinement.require()
    require_libraries(scheme)
    assignment = assignment_for(scheme, confined=confined)
    cases = assignment.built_in_cases(seed)
    warnings: list[str] = []
    return cases, assignment.marking_tests(cases, warnings.append), warnings


def require_libraries(scheme: Scheme) -> None:
    if not isinstance(scheme, FolderScheme):
        return
    for library in scheme.libraries or ():
        top = library.partition(".")[0]
        if top not in sys.stdlib_module_names and not PathFinder.find_spec(top):
            raise GraderError(f"{FOLDER_FILE}: `libraries`: {library} is not installed")
