"""The command of a kit: `python check.pyz FILE`."""

from __future__ import annotations

import argparse
import json
import math
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from mazemark_common.text import for_terminal, print_anything

from .._core.forbidden import breaches
from .checking import Checked, Failure, check
from .contents import HOST, IF_IMPORTED, PROVIDED, Kit, files_under, read_kit
from .running import Runner, fast_folder

_SECONDS = 20
_MOST_FILES, _MOST_BYTES = 200, 4 << 20
_MOST_LINES, _LINES_BEFORE, _LONGEST_LINE = 12, 3, 240
_FOR_FEEDBACK = "This is feedback, and no mark: the code that it checks can read its answers."


class _Problem(NamedTuple):
    name: str
    text: str


def main(path: str) -> int:
    """`path` is the kit's own. Returns the exit status."""
    with ZipFile(path) as archive:
        kit, host = read_kit(archive), archive.read(HOST)
        provided, spare = files_under(archive, PROVIDED), files_under(archive, IF_IMPORTED)
    parser = _parser(kit)
    options = parser.parse_args()
    print_anything()
    try:
        own = _own_files(options.file, kit.module)
        files = {**spare, **own, **provided}
        lecturers = [name for name in files if name in provided or name not in own]
        with tempfile.TemporaryDirectory(dir=fast_folder()) as root:
            runner = Runner(kit, host, files, Path(root).resolve())
            with closing(runner):
                checked = check(kit, runner, math.inf if options.all else _SECONDS)
    except OSError as error:
        message = f"Cannot check {for_terminal(str(options.file))}: {for_terminal(str(error))}"
        if options.ed:
            _print_for_ed([_Problem("Not checked", message)], None)
        parser.exit(2, message + "\n")
    except KeyboardInterrupt:
        return 130

    problems = [
        _Problem(for_terminal(f"forbidden: {name} ({file}, line {line})"), "This would score 0.")
        for name, file, line in breaches(files, kit.module, kit.forbid, kit.libraries, lecturers)
    ]
    problems += (_Problem(for_terminal(each.what), _shown(each)) for each in checked.failures)
    summary = "\n".join(_summary(kit, checked, len(problems)))
    if options.ed:
        _print_for_ed(problems, summary)
    else:
        print(*(f"✗ {name}\n{text}\n" for name, text in problems), summary, sep="\n")
    return 1 if problems else 0


def _parser(kit: Kit) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Shows the smallest inputs that your code gets wrong. Exits with 1 if any."
    )
    name = f"{kit.module}.py"
    parser.add_argument("file", nargs="?", type=Path, default=name, help=f"default: {name}")
    parser.add_argument("--all", action="store_true", help=f"go on past {_SECONDS} seconds")
    parser.add_argument("--ed", action="store_true", help="print Ed's JSON, for feedback only")
    return parser


def _own_files(main_file: Path, module: str) -> dict[str, bytes]:
    """The file under the module's name, with as many of those beside it as marking would take."""
    files, folder = {f"{module}.py": main_file.read_bytes()}, main_file.parent
    words = _words(main_file, set())
    beside = [path for path in folder.iterdir() if path.name != main_file.name]
    below = {path for top in beside if top.name in words for path in top.rglob("*")}
    paths = [path for path in (*beside, *below) if path.is_file() and path.name[0] != "."]

    def urgency(path: Path) -> tuple[bool, bool, int]:
        return path not in below and path.stem not in words, path.suffix != ".py", _size(path)

    room = _MOST_BYTES
    for path in sorted(paths, key=urgency)[:_MOST_FILES]:
        if _size(path) <= room and os.access(path, os.R_OK):
            files.setdefault(path.relative_to(folder).as_posix(), path.read_bytes())
            room -= _size(path)
    return files


def _words(file: Path, words: set[str]) -> set[str]:
    """Adds those of a file, and of the code beside it that they name."""
    new = set(re.findall(r"\w+", file.read_bytes().decode(errors="replace"))) - words
    words |= new
    for path in file.parent.glob("*.py"):
        if path.stem in new and path.is_file() and os.access(path, os.R_OK):
            _words(path, words)
    return words


def _size(path: Path) -> int:
    return path.stat().st_size


def _shown(failure: Failure) -> str:
    expected, observed = _lines(failure.expected), _lines(failure.observed)
    pairs = enumerate(zip_longest(expected, observed))
    first = next((at for at, (wanted, found) in pairs if wanted != found), 0)
    start, test = max(0, first - _LINES_BEFORE), failure.test
    text = _lines(test.text)
    lines = [
        f"Input ({for_terminal(test.case)}):" if test.case else "Input:",
        *_excerpt(text, 0, len(text) if not test.case else _MOST_LINES),
        "Expected:",
        *_excerpt(expected, start, _MOST_LINES, first),
        "Observed:",
        *_excerpt(observed, start, _MOST_LINES, first),
    ]
    if failure.expected.split() == failure.observed.split():
        lines.append("Only whitespace differs: look at spaces, line ends and blank lines.")
    return "\n".join(lines)


def _lines(text: str) -> list[str]:
    return (text or "(nothing)").removesuffix("\n").split("\n")


def _excerpt(lines: list[str], start: int, count: int, marked: int = -1) -> Iterator[str]:
    if start:
        yield "  …"
    for at, line in enumerate(lines[start : start + count], start):
        body = line[:_LONGEST_LINE].rstrip(" ")
        rest = "…" if len(line) > _LONGEST_LINE else "·" * (len(line) - len(body))
        yield f"{'>' if at == marked else ' '} {for_terminal(body)}{rest}"
    if start + count < len(lines):
        yield "  …"


def _summary(kit: Kit, checked: Checked, problems: int) -> Iterator[str]:
    faults = {0: "No fault", 1: "1 fault"}.get(problems, f"{problems} faults")
    run, total = checked.tests_run, len(kit.tests)
    if run == total:
        yield f"{faults} found in {total:,} test{'' if total == 1 else 's'}."
    elif any(failure.is_last for failure in checked.failures):
        yield f"{faults} found. It stopped at test {run:,} of {total:,}: mend this, and try again."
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
