"""Keeping code that came inside someone else's gradebook from running until it is trusted.

An assignment's hooks, checkers and generator run in the grader's own process. Its model solution
and the submissions run in the sandbox, unless the gradebook says that they were marked with
`--no-sandbox`.
"""

import os
from pathlib import Path
from typing import NamedTuple

from .._assignment.scheme import Scheme
from .._store.evidence import Evidence
from .._store.record import Settings
from .._util.errors import GraderError
from .._util.phrases import listed
from .._util.trusted import is_trusted, trust
from .answering import scheme_of

_CODE, _UNCONFINED = "code", "unconfined"


class Needs(NamedTuple):
    """The stored code that a command will run, besides the gradebook's hooks and checkers."""

    is_granted: bool = False
    """True if the user has just given `--trust`."""
    generator: bool = False
    stored_confinement: bool = False
    """True if the command runs code as the grading did, which may be without the sandbox."""

    def check(self, folder: Path, settings: Settings, evidence: Evidence) -> None:
        if not settings.scheme:
            return
        scheme = scheme_of(settings, evidence)
        if self.is_granted:
            trust_scheme(scheme)
            if self.stored_confinement:
                trust_unconfined(folder, settings)
        names = _code(scheme, with_generator=self.generator)
        unknown = [name for name in names if not is_trusted(_CODE, scheme.files[name])]
        is_unconfined = self.stored_confinement and not settings.confined
        if is_unconfined and not is_trusted(_UNCONFINED, _grading(folder, settings)):
            unknown.insert(0, "the submissions, since it was marked with --no-sandbox")
        if unknown:
            raise GraderError(
                f"{folder} holds code that would run with all your rights: {listed(unknown)}. If"
                " you trust whoever made this gradebook, add --trust, which is remembered"
            )


READING = Needs()


def trust_scheme(scheme: Scheme) -> None:
    for name in _code(scheme, with_generator=True):
        trust(_CODE, scheme.files[name])


def trust_unconfined(folder: Path, settings: Settings) -> None:
    if not settings.confined:
        trust(_UNCONFINED, _grading(folder, settings))


def _code(scheme: Scheme, *, with_generator: bool) -> list[str]:
    names = [scheme.assignment, *(group.check_file for group in scheme.tested.values())]
    names += [scheme.generator] * with_generator
    return [name for name in dict.fromkeys(names) if name in scheme.files]


def _grading(folder: Path, settings: Settings) -> bytes:
    """Return an identifier for a grading. Another grading in the same folder has another seed."""
    return os.fsencode(f"{folder.resolve()}\0{settings.seed}")
