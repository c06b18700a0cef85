"""The migration from version 2, which had checksums and other rules for assignment folders."""

import hashlib
import json
import os
import sqlite3
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from ..._core.program import indentable
from ..._core.verdicts import IMPORT_TEST, NamingFlag, Test
from ..._lms import read_roster
from ..._marks import history
from ..._store import tables
from ..._store.documents import digest, identify
from ..._store.evidence import Evidence, Verdicts, judged
from ..._store.record import Origin, Record, Status
from .. import origins
from ..graded import Graded
from . import CheckTrust
from .converting import (
    converted_finding,
    converted_observation,
    error_class_of,
    with_tests_converted,
)


def migrate(
    old: sqlite3.Connection, evidence: Evidence, check_trust: CheckTrust, *, to_regrade: bool
) -> tuple[Record, bool]:
    for _, content in _undamaged_rows(old, "contents"):
        evidence.put(zlib.decompress(content))
    copies = {name: zlib.decompress(rows) for name, rows in _undamaged_rows(old, "copies")}
    rows = {
        name: msgspec.msgpack.decode(copies[name])
        if name in copies
        else tables.read_table(old, name)
        for name in tables.RECORD_TABLES
    }
    stored = _with_origins(_with_files_checked(tables.to_record(rows), evidence), evidence)
    stored = _with_work_of_the_roster(stored)
    check_trust(stored.settings, evidence)
    has_own_cases = dict(rows["settings"])["has_own_cases"] == "true"
    record = with_tests_converted(stored, evidence, has_own_cases=has_own_cases)
    graded = Graded(record, evidence, may_add=True)
    is_outdated = record.settings.scheme_files is not None
    settings, mover = record.settings, _Mover(old, stored, graded)
    if not is_outdated:
        rules = {history.NEW_COMPARING: history.rules_of(record)[history.NEW_COMPARING]}
        settings = replace(settings, rules_of_marks=settings.rules_of_marks | rules)
    keeps_all = not (is_outdated and to_regrade)
    work = [(each.id, each.files) for each in record.submissions]
    for id, files in [*work, *((mend.submission, mend.mended) for mend in record.mends)]:
        if files and mover.move(files, keeps_all=keeps_all):
            settings = replace(settings, reruns=(*settings.reruns, id))
    return replace(record, settings=settings), is_outdated


def _undamaged_rows(old: sqlite3.Connection, table: str) -> Iterator[tuple[Any, ...]]:
    with suppress(sqlite3.DatabaseError):
        for row in old.execute(f"SELECT * FROM {table}"):
            if zlib.crc32(msgspec.msgpack.encode(row[:-1])) == row[-1]:
                yield row[:-1]


def _with_files_checked(record: Record, evidence: Evidence) -> Record:
    def is_whole(files: int | None) -> bool:
        with suppress(sqlite3.DatabaseError):
            return files is None or evidence.files(files) is not None
        return False

    note = "its stored files were damaged: give the submissions again"
    submissions = [
        each if is_whole(each.files) else replace(each, files=None, is_unreadable=True, note=note)
        for each in record.submissions
    ]
    return replace(
        record, submissions=submissions, mends=[m for m in record.mends if is_whole(m.mended)]
    )


def _with_origins(record: Record, evidence: Evidence) -> Record:
    """Find the full paths of the scheme and the adjustments in the paths hidden from tests."""
    settings = replace(record.settings, folder="".join(record.settings.other_paths[:1]))

    @cache
    def full_path(typed: str) -> str:
        end = os.sep + os.path.normpath(typed).rpartition(os.pardir + os.sep)[2]
        return next((path for path in reversed(settings.other_paths) if path.endswith(end)), typed)

    if settings.scheme_files and settings.scheme_paths:
        stored = origins.digest_of(origins.stored_files(origins.SCHEME, settings, evidence))
        origin = Origin(origins.SCHEME, settings.scheme_paths[-1], stored)
        settings = replace(settings, origins=(origin,))
    # Files that would get one path, as `a.csv` and `../a.csv` do, keep the names that were typed.
    typed = {cell.file for cell in record.adjustments}
    if len(set(map(full_path, typed))) == len(typed):
        cells = [replace(cell, file=full_path(cell.file)) for cell in record.adjustments]
        record = replace(record, adjustments=cells)
    return replace(record, settings=settings)


def _with_work_of_the_roster(record: Record) -> Record:
    """Link each roster time to the stored files, unless it is the time of a reopening."""
    if not record.roster:
        return record
    roster, work = read_roster(record.settings.roster), {s.id: s for s in record.submissions}
    reopened = {p.key for p in roster.people if roster.status(p) is Status.REOPENED}
    people = [
        replace(person, files=found.files)
        if (found := work.get(person.submission)) and person.key not in reopened
        else person
        for person in record.roster
    ]
    return replace(record, roster=people)


class _Mover:
    """A copier that finds results by their version 2 keys, and stores them by the current keys."""

    def __init__(self, old: sqlite3.Connection, stored: Record, graded: Graded) -> None:
        self._old, self._graded, self._evidence = old, graded, graded.evidence
        self._keys = _Keys(stored, graded)
        self._verdicts = {
            f: text
            for f, key, text in _undamaged_rows(old, "verdicts")
            if key == self._keys.verdicts
        }
        self._hunts = {
            f: found for f, key, found, _ in _undamaged_rows(old, "hunts") if key == self._keys.hunt
        }
        self._observation = cache(self._observation_anew)
        # Command tests still run as they did. A folder's other tests now record more.
        groups = graded.scheme.tested
        self._is_still_valid = graded.assignment.has_own_answers or all(
            g.feed == "command" for g in groups.values()
        )

    def move(self, files: int, *, keeps_all: bool) -> bool:
        """Copy one set of files' results. Return whether its slow tests must be rerun in full."""
        graded, evidence = self._graded, self._evidence
        lines = [line.split("\t") for line in self._verdicts.get(files, "").split("\n") if line]
        if not (keeps_all or self._is_still_valid):
            flags = {flag for line in lines for flag in line[1:]}
            return "time-out" in flags and "provisional" not in flags
        query = "SELECT trial, observation FROM observations WHERE files = ?"
        with suppress(sqlite3.DatabaseError):
            observed = dict(self._old.execute(query, [files]))
            found = (
                (index, observed[key])
                for index, key in enumerate(self._keys.trials)
                if key in observed
            )
            evidence.link_observations(
                files, {graded.trial_keys[i]: self._observation(i, key) for i, key in found}
            )
            if keeps_all and files in self._verdicts and not graded.untried(files):
                at_import, *tests = (
                    judged(*line.split("\t")) for line in self._verdicts[files].split("\n")
                )
                is_breach = any(map(NamingFlag.FORBIDDEN.name_in, at_import.flags))
                lost = frozenset(graded.scheme.groups if is_breach else ())
                evidence.add_verdicts(
                    files, graded.verdicts_key, Verdicts(tuple(tests), at_import.flags, lost)
                )
            if keeps_all and files in self._hunts:
                findings = [
                    converted_finding(graded.assignment, f)
                    for f in self._document(self._hunts[files])
                ]
                evidence.add_hunt(files, graded.hunt_key, findings)
        return False

    def _observation_anew(self, index: int, key: int) -> int:
        test, stored = self._graded.all_tests[index], self._document(key)
        return self._evidence.put_observation(
            converted_observation(self._graded.assignment, test, stored)
        )

    def _document(self, key: int) -> Any:
        return json.loads(self._evidence.get(key))


class _Keys:
    """The digests by which version 2 identified a grading's trials, verdicts and hunts."""

    def __init__(self, stored: Record, graded: Graded) -> None:
        self._graded, scheme, settings = graded, graded.scheme, stored.settings
        self._names = names = _names_of_version_1(settings.scheme)
        limits, assignment = scheme.limits, graded.assignment
        is_folder = not assignment.has_own_answers
        beside = hashlib.sha256(repr(list(assignment.provided.items())).encode()).hexdigest()
        conditions = [
            [scheme.module, names.get("error", error_class_of(assignment)), assignment.input_name],
            settings.confined,
            [float(limits.seconds), float(limits.short_seconds)],
            [limits.memory_mb, limits.output_bytes, limits.disk_mb],
            *([graded.setup.prelude, scheme.echo, beside] if is_folder else ["", False, ""]),
        ]
        comparing: list[object] = [
            scheme.assignment,
            *map(names.get, ("class", "error", "report", "noun")),
        ]
        sources: list[object] = []
        if not names:
            groups = {
                n: [g.feed, g.raises, g.ignore, len(g.weights)] for n, g in scheme.tested.items()
            }
            comparing = [groups, scheme.forbid, scheme.libraries, self._file(scheme.assignment)]
            sources = [scheme.like, self._file(scheme.model), self._file(scheme.generator)]
        self.trials = [
            digest(conditions, settings.fresh, self._command(test.group, test), test.trial.input)
            for test in graded.all_tests
        ]
        expected = [(IMPORT_TEST.group, ""), *((t.group_name, t.expected) for t in stored.tests)]
        self.verdicts = digest(1, comparing, self.trials, expected)
        self.hunt = digest(
            conditions, comparing, {n: self._command(n) for n in scheme.tested}, sources
        )

    def _file(self, name: str) -> int:
        return identify(self._graded.scheme.files.get(name, b""))

    def _command(self, name: str, test: Test | None = None) -> list[object]:
        assignment, groups = self._graded.assignment, self._graded.scheme.tested
        if name == IMPORT_TEST.group:
            feeds = {
                (g.feed, bool(g.run)) for g in groups.values() if not assignment.has_own_answers
            }
            if feeds and feeds <= {("command", False), ("stdin", False)}:
                return _command("", only_compiles=True)
            return _command("pass", is_silent=feeds == {("call", False)})
        if self._names:
            code, writes = _BUILT_IN_COMMANDS[name]
            return _command(
                code.format_map(self._names | {"input": repr(assignment.input_name)}), writes
            )
        group, new = groups[name], self._graded.setup.commands[name]
        if assignment.has_own_answers:
            switches = {key: getattr(new, key) for key in _SWITCHES}
            return _command(new.code, new.writes, new.stdin, new.script, new.feed, **switches)
        if group.feed == "call":
            return _command("", ".value", feed="call", is_silent=True)
        if group.feed == "command" and test and (own := test.trial.own):
            return _command(
                own.code, None, test.trial.fed, own.script, "stdin", imports=False, collects=True
            )
        if group.feed == "command":
            return _command("pass", collects=True)
        code = f"INPUT = {assignment.input_name!r}\n" * (group.feed == "file") + indentable(
            group.run
        )
        return _command(code, script=new.script, feed=group.feed, collects=True)


_SWITCHES = {"imports": True, "only_compiles": False, "is_silent": False, "collects": False}
_DRAW = "({input}).draw_%s('drawing_0.tex')"
_BUILT_IN_COMMANDS = {
    "errors": ("{class}({input})", None),
    "report": ("maze = {class}({input}); hasattr(maze, '{report}') and maze.{report}()", None),
    "drawing": ("maze = {class}({input}); maze.display()", "case_0.tex"),
    "transformations": (
        "[print(name, how['rotate'], how['xflip'])"
        " for name, how in {class}({input}).transformations.items()]",
        None,
    ),
    "vertices": ("print({class}({input}))", None),
    "pieces": ("{class}" + _DRAW % "pieces", "drawing_0.tex"),
    "outline": ("{class}" + _DRAW % "outline", "drawing_0.tex"),
    "solver": ("solve_tangram_puzzle" + _DRAW % "pieces", "drawing_0.tex"),
}


def _names_of_version_1(scheme: str) -> dict[str, str]:
    names = tomllib.loads(scheme).get("names")
    return {"error": "MazeError", "report": "analyse", "noun": "maze", **names} if names else {}


def _command(
    code: str,
    writes: str | None = None,
    stdin: str | None = None,
    script: tuple[str, ...] = (),
    feed: str = "file",
    **switches: bool,
) -> list[object]:
    return [code, writes, stdin, script, [feed, *(_SWITCHES | switches).values()]]
