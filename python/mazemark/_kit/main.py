"""The command of a kit: `python check.pyz FILE`."""

from __future__ import annotations

import argparse
import json
import math
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from mazemark_common.text import for_terminal, print_anything

from .._core import notebooks
from .._core.diagnosis.causes import Cause
from .._core.differences import as_text
from .._core.faults import DERIVED_CAUTION
from .._core.forbidden import breaches
from .._core.runs import Files
from .._core.source import imported_files, module_file, source_text, words_in
from .._core.verdicts import IMPORT_TEST, Finding
from .._util.errors import GraderError
from .checking import LONGEST_WAIT, Checked, check
from .contents import CONTENTS, Kit

_SECONDS = 20
_MOST_FILES, _MOST_BYTES = 200, 4 << 20
_MEMORY_MARGIN = 4  # systems count memory differently; the limit only protects the computer
_FOR_FEEDBACK = "This is feedback, and no mark: the code that it checks can read its answers."


class _Problem(NamedTuple):
    name: str
    text: str


def main(path: str) -> int:
    """Run the kit at `path`, and return the exit status."""
    with ZipFile(path) as archive:
        kit: Kit = pickle.loads(archive.read(CONTENTS))
    parser = _parser(kit)
    options = parser.parse_args()
    print_anything()
    _limit_memory(_MEMORY_MARGIN * kit.setup.limits.memory_mb << 20)
    try:
        if absent := sorted({kit.needs[name] for name in kit.needs if not find_spec(name)}):
            raise GraderError(f"its tests need a library; run: pip install {' '.join(absent)}")
        own = _own_files(options.file, kit.modules)
        files = {**kit.if_imported, **own, **kit.provided}
        checked = check(kit, files, math.inf if options.all else _SECONDS)
    except (OSError, GraderError) as error:
        message = f"Cannot check {for_terminal(str(options.file))}: {for_terminal(str(error))}"
        if options.ed:
            _print_for_ed([_Problem("Not checked", message)], None)
        parser.exit(2, message + "\n")
    except KeyboardInterrupt:
        return 130

    lecturers = [name for name in files if name in kit.provided or name not in own]
    problems = [
        _Problem(
            for_terminal(f"forbidden: {name} ({notebooks.place_of(files, file, line)})"),
            f"The group `{ban.group}` would score 0." if ban.group else "This would score 0.",
        )
        for ban in kit.bans
        for name, file, line, is_certain in breaches(files, ban, lecturers)
        if is_certain
    ]
    problems += (_problem(kit, *example, files) for example in checked.examples.items())
    summary = "\n".join(_summary(kit, checked, len(problems)))
    if options.ed:
        _print_for_ed(problems, summary)
    else:
        print(*(f"✗ {name}\n{text}\n" for name, text in problems), summary, sep="\n")
    return 1 if problems else 0


def _parser(kit: Kit) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Test your code, and show the smallest inputs that it gets wrong."
        " The exit status is 1 if a problem is found."
    )
    names = [module_file(module) for module in kit.modules]
    own = Path().glob(f"*{notebooks.SUFFIX}")
    names += sorted(path.name for path in own if notebooks.module_name(path.stem) in kit.modules)
    name = next(filter(os.path.exists, names), names[0])
    parser.add_argument(
        "file", nargs="?", type=Path, default=name, help=f"the file to check (default: {name})"
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help=f"run all the tests, instead of stopping after about {_SECONDS} seconds",
    )
    parser.add_argument(
        "--ed",
        action="store_true",
        help="print the results as JSON for the Ed platform; they are feedback, and carry no marks",
    )
    return parser


def _limit_memory(most_bytes: int) -> None:
    """Set a memory limit that the tests inherit, unless it is lower already or is unsupported."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))


def _own_files(file: Path, modules: tuple[str, ...]) -> Files:
    """Read the student's file as its module, with the nearby files that marking would include."""
    names = [module_file(module) for module in modules]
    name = next((name for name in names if Path(name).stem == file.stem), names[0])
    file, above = file.absolute(), Path(name).parts[:-1]
    is_in_package = above and file.parts[-1 - len(above) : -1] == above
    folder = file.parents[len(above)] if is_in_package else file.parent
    files, paths = {name: _code_in(file)}, _files_in(folder, "*")
    for other in names:
        notebook = (folder / other).with_suffix(notebooks.SUFFIX)
        if other not in files and notebook.is_file() and not (folder / other).exists():
            files[other] = _code_in(notebook)
    words, read = {module.partition(".")[0] for module in modules}, set[str]()

    def content(name: str) -> bytes:
        return files[name] if name in files else paths[name].read_bytes()

    # Search a subfolder only if the code mentions it, because `folder` may be a home folder.
    while True:
        known = {*paths, *files}
        code = list(imported_files(modules, known, content))
        for unread in set(code) - read:
            words.update(words_in(source_text(content(unread))))
        read.update(code)
        for top in words & {*os.listdir(folder)}:
            paths |= _files_in(folder, f"{top}/**/*")
        if known.issuperset(paths):
            break

    def urgency(name: str) -> tuple[bool, bool, int]:
        is_named = name in code or Path(Path(name).parts[0]).stem in words
        return not is_named, not name.endswith(".py"), paths[name].stat().st_size

    room = _MOST_BYTES
    for other in sorted(paths, key=urgency)[:_MOST_FILES]:
        if paths[other] != file and (size := paths[other].stat().st_size) <= room:
            files.setdefault(other, paths[other].read_bytes())
            room -= size
    return files


def _code_in(file: Path) -> bytes:
    content = file.read_bytes()
    return notebooks.as_script(content, file.name) if notebooks.is_notebook(file.name) else content


def _files_in(folder: Path, pattern: str) -> dict[str, Path]:
    paths = (path for path in folder.glob(pattern) if path.is_file() and path.name[0] != ".")
    return {path.relative_to(folder).as_posix(): path for path in paths if os.access(path, os.R_OK)}


def _problem(kit: Kit, cause: Cause, finding: Finding, files: Files) -> _Problem:
    advice, seconds = [cause.advice or finding.fault.advice], kit.setup.limits.seconds
    if kit.is_derived and not finding.test.case and finding.test != IMPORT_TEST:
        advice.append(DERIVED_CAUTION)
    if finding.observation.timed_out and seconds > LONGEST_WAIT:
        advice.append(
            f"This kit waits for {LONGEST_WAIT} s, though marking waits for {seconds:g} s."
        )
    lines = [" ".join(advice).strip(), *as_text(finding, files).split("\n")]
    return _Problem(
        for_terminal(cause.title), "\n".join(for_terminal(line) for line in lines if line)
    )


def _summary(kit: Kit, checked: Checked, problems: int) -> Iterator[str]:
    faults = {0: "No fault", 1: "1 fault"}.get(problems, f"{problems} faults")
    run, total = checked.tests_run, len(kit.tests)
    if run == total:
        yield f"{faults} found in {total:,} test{'' if total == 1 else 's'}."
    elif checked.has_stopped:
        where = f"at test {run:,} of {total:,}" if run else "before the first test"
        yield f"{faults} found. It stopped {where}: fix this, and try again."
    else:
        yield f"{faults} found in {run:,} of {total:,} tests; --all runs the rest too."
    yield from kit.omissions


def _print_for_ed(problems: list[_Problem], summary: str | None) -> None:
    rows = [(name, False, text) for name, text in problems]
    if summary:
        rows.append(("Summary", not problems, f"{summary}\n{_FOR_FEEDBACK}"))
    cases = [
        {"name": name, "ok": True, "passed": passed, "score": 0, "feedback": text, "hidden": False}
        for name, passed, text in rows
    ]
    json.dump({"testcases": cases}, sys.stdout, indent=1)
    print()
