"""Making a kit: one file with which students check their code, and no solution in it."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.resources import files as package_files
from itertools import islice
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from .._assignment.assignment import Assignment
from .._assignment.feeds.shell import parse_command
from .._assignment.folder import matching
from .._assignment.model import Model
from .._assignment.scheme import FolderScheme
from .._core.program import helpers_program, hosted_program
from .._core.runs import Files
from .._core.verdicts import Test
from .._export.essence import essence
from .._util.errors import GraderError, Warn
from .contents import CONTENTS, HOST, IF_IMPORTED, PROVIDED, Kit, KitTest

LARGEST_KIT = 1_000_000
_MOST_INPUTS, _HUNTS = 2_000, 10  # by default, a kit has as many inputs as so many hunts try
_SEED = 0x6B6974  # one that no lecturer would choose for the secret cases
# Under another name, so that the kit takes nothing from a mazemark that is installed.
_PACKAGE = "_check"
_SOURCES = [
    *(f"_kit/{name}.py" for name in ("checking", "contents", "main", "running")),
    *(f"_core/{name}.py" for name in ("comparing", "forbidden", "scopes", "source")),
]
_MAIN = f"""\
import os
import sys

if sys.version_info < (3, 9):
    sys.exit("This needs Python 3.9 or later.")
from {_PACKAGE}._kit.main import main

sys.exit(main(os.path.dirname(__file__)))
"""
_NOTHING_TO_RUN = (
    "the kit would have nothing to run, as every case is secret. Put some under cases/public/,"
    " or give the assignment a `generator`; `mazemark init` turns a transcript into such a folder"
)
_TO_HAND_OUT = "to hand it out, name it in a public case, or in a comment of the `prelude`"


class Made(NamedTuple):
    content: bytes
    public_cases: int
    inputs: int
    provided: list[str]


def make_kit(assignment: Assignment, count: int | None, warn: Warn) -> Made:
    """With up to `count` generated inputs. Raises `GraderError` for a mistake in the assignment."""
    with assignment.at_work():
        cases = assignment.built_in_cases(_SEED)
        marking = assignment.marking_tests(cases, warn)
        public = [test for test in marking if assignment.is_public(test.case)]
        secret = [test for test in marking if not assignment.is_public(test.case)]
        count = count or min(_MOST_INPUTS, _HUNTS * assignment.hunt_size)
        generated = _generated(assignment, count, marking) if assignment.can_hunt else []
    if not (tests := public + generated):
        raise GraderError(_NOTHING_TO_RUN)
    if not (carried := [test for test in tests if assignment.kit_answer(test)]):
        raise GraderError(
            "the kit would have nothing to run, as it cannot carry the assignment's own `compare`;"
            " give the class a `kit_answer` method"
        )
    beside, is_any_withheld = _provided(assignment, carried, secret, warn)
    runnable = _runnable(assignment, carried, beside) if is_any_withheld else carried
    if len(runnable) < len(carried):
        problem = f"need a provided file that nothing in the open names; {_TO_HAND_OUT}"
        if not runnable:
            raise GraderError(f"the kit would have nothing to run, as its tests {problem}")
        warn(f"{len(carried) - len(runnable):,} tests are left out, as they {problem}")

    omissions = list(_omissions(assignment, tests, runnable))
    for omission in omissions:
        warn(omission)
    return _fitted(assignment, runnable, beside, omissions)


def _generated(assignment: Assignment, count: int, marking: list[Test]) -> list[Test]:
    """From the smallest. None is like a marking case, or like another."""
    taken = {essence(test.trial.input) for test in marking}
    texts = dict.fromkeys(islice(assignment.hunting_ground(_SEED), count))
    tests = {
        test.trial: test
        for text in sorted(texts, key=assignment.size)
        for test in assignment.tests("", text)
        if essence(test.trial.input) not in taken
    }
    return list(tests.values())


def _omissions(assignment: Assignment, tests: list[Test], kept: list[Test]) -> Iterator[str]:
    offered, carried = {test.group for test in tests}, {test.group for test in kept}
    for group in assignment.scheme.tested:
        if group not in carried:
            why = "cannot judge it" if group in offered else "has no case for it"
            yield f"The group `{group}` is marked, but not checked here: a kit {why}."


def _provided(
    assignment: Assignment, tests: list[Test], secret: list[Test], warn: Warn
) -> tuple[Files, bool]:
    """The provided files that may be handed out, and whether there are others.

    Code goes unless only secret cases name it. Other files go if something in the open names them.
    """
    if not isinstance(scheme := assignment.scheme, FolderScheme):
        return {}, False
    names = matching(scheme.files, (*scheme.provided, *scheme.if_imported))
    never = {scheme.model, scheme.generator, scheme.assignment, f"{scheme.module}.py"}
    offered = [name for name in names if name not in never]

    def source(name: str) -> str:
        return scheme.files.get(name, b"").decode(errors="replace")

    def reached(texts: Iterable[str]) -> set[str]:
        """The files that these texts name, and those that such code names in turn."""
        text, found = "\n".join(texts), set[str]()
        while more := {name for name in offered if _is_named(name, text, names)} - found:
            found |= more
            text = "\n".join(source(name) for name in more if name.endswith(".py"))
        return found

    runs = (group.run for group in scheme.tested.values())
    in_open = reached([*(test.trial.input for test in tests), *runs, source(scheme.prelude)])
    in_secret = reached(test.trial.input for test in secret)
    code = [name for name in offered if name.endswith(".py") and name not in in_secret]
    others = {*code, *reached(map(source, [scheme.model, *code]))} - in_open
    if others:
        warn(
            f"the kit holds {', '.join(sorted(others))}, which no public case names; is it secret?"
        )
    given = {name: scheme.files[name] for name in offered if name in in_open or name in others}
    unexplained = [name for name in offered if name not in given and name not in in_secret]
    if unexplained and not scheme.model:
        raise GraderError(
            f"no case names the provided file {unexplained[0]}, and there is no `model` to show"
            f" whether the public ones need it. Take it out of `provided`; or, {_TO_HAND_OUT}"
        )
    return given, len(given) < len(names)


def _is_named(file: str, text: str, files: list[str]) -> bool:
    """By its own name; but data that shares it with another file, by its path."""
    name = file.rpartition("/")[2]
    is_shared = sum(f"/{other}".endswith(f"/{name}") for other in files) > 1
    if is_shared and not name.endswith(".py"):
        return bool(re.search(rf"(?<![\w/])(\./)?{re.escape(file)}(?!\w)", text))
    name = name.removesuffix(".py")
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _runnable(assignment: Assignment, tests: list[Test], beside: Files) -> list[Test]:
    """Those that the model still passes with only these files."""
    scheme = assignment.scheme
    if not (isinstance(scheme, FolderScheme) and scheme.model):
        return tests
    model = Model(assignment, beside | {f"{scheme.module}.py": scheme.files[scheme.model]})
    with model.kept_running():
        return [
            test
            for test in tests
            if all(assignment.judge(test, model.run(test.trial, scheme.limits.seconds)).passed)
        ]


def _fitted(assignment: Assignment, tests: list[Test], beside: Files, omissions: list[str]) -> Made:
    """Drops the largest generated inputs until it fits."""
    public, scheme = sum(bool(test.case) for test in tests), assignment.scheme
    always = matching(beside, scheme.provided) if isinstance(scheme, FolderScheme) else []
    members = _code() | {
        (PROVIDED if name in always else IF_IMPORTED) + name: content
        for name, content in beside.items()
    }
    kit = _kit(assignment, tests, omissions)
    sizes = [len(json.dumps(test)) for test in kit.tests]
    while len(content := _zipped(members | {CONTENTS: json.dumps(kit).encode()})) >= LARGEST_KIT:
        if len(sizes) <= max(public, 1):
            raise GraderError(
                "the public cases and the provided files do not fit in a kit, which is under 1 MB"
            )
        excess = sum(sizes) * (1.02 - LARGEST_KIT / len(content))
        while excess > 0 and len(sizes) > max(public, 1):
            excess -= sizes.pop()
        kit = kit._replace(tests=kit.tests[: len(sizes)])
    cases = {test.case for test in kit.tests if test.case}
    inputs = {test.text for test in kit.tests if not test.case}
    return Made(content, len(cases), len(inputs), sorted(beside))


def _kit(assignment: Assignment, tests: Iterable[Test], omissions: list[str]) -> Kit:
    scheme, setup = assignment.scheme, assignment.setup(confined=False)
    own = scheme if isinstance(scheme, FolderScheme) else None
    programs: dict[str, int] = {}
    stored = []
    for test in tests:
        trial, right = test.trial, assignment.kit_answer(test)
        assert right
        command = setup.command_of(trial)
        program = programs.setdefault(hosted_program(setup, command), len(programs))
        feed = own.tested[test.group].feed if own else command.feed
        cat = parse_command(trial.input).cat if feed == "command" else ()
        fed = setup.input_of(trial)
        stored.append(KitTest(test.case, test.group, trial.input, fed, program, feed, cat, right))
    libraries = own.libraries if own else None
    return Kit(
        module=setup.module,
        error_class=setup.error_class,
        input_name=setup.input_name,
        seconds=setup.limits.seconds,
        memory_mb=setup.limits.memory_mb,
        output_bytes=setup.limits.output_bytes,
        disk_mb=setup.limits.disk_mb,
        forbid=own.forbid if own else (),
        libraries=None if libraries is None else sorted({*libraries, *sys.stdlib_module_names}),
        omissions=omissions,
        programs=list(programs),
        tests=stored,
    )


def _code() -> Files:
    ours = package_files("mazemark")
    host = ours.joinpath("_kit/host.py").read_text("utf-8")
    folders = sorted({name.partition("/")[0] for name in _SOURCES})
    packages = _PACKAGE, *(f"{_PACKAGE}/{folder}" for folder in folders), "mazemark_common"
    return {
        "__main__.py": _MAIN.encode(),
        HOST: f"exec({host!r}, _host := {{}})\n{helpers_program()}".encode(),
        "mazemark_common/text.py": (package_files("mazemark_common") / "text.py").read_bytes(),
        **{f"{package}/__init__.py": b"" for package in packages},
        **{f"{_PACKAGE}/{name}": ours.joinpath(name).read_bytes() for name in _SOURCES},
    }


def _zipped(members: Files) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in members.items():
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return content.getvalue()
