"""The migration from version 1, which kept MessagePack in three tables."""

import hashlib
import sqlite3
import zlib
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any

import msgspec
from msgspec.structs import replace

from ..._assignment.loading import assignment_for
from ..._assignment.parsing import parse_scheme
from ..._core.verdicts import IMPORT_TEST, FaultKind, Flag
from ..._intake.adjustments import adjustments_table, read_adjustments
from ..._intake.roll import Roll
from ..._intake.upload import Student
from ..._marks.history import rules_of
from ..._store.evidence import Evidence
from ..._store.record import (
    Adjustment,
    Case,
    Delivery,
    Event,
    Field,
    LastMark,
    Record,
    Settings,
    StoredTest,
    Submission,
)
from ..._util.errors import GraderError
from ..._util.mistakes import Mistakes
from ..graded import Graded
from .converting import Stored, converted_finding, converted_observation, with_tests_converted

_ADJUSTMENTS_FILE = "the stored adjustments"
_INTAKE_FLAGS = Flag.DOUBLED, Flag.MISNAMED, Flag.MISSING, Flag.OVERSIZED


def migrate(old: sqlite3.Connection, evidence: Evidence) -> Record:
    stored = {n: msgspec.msgpack.decode(v) for n, v in old.execute("SELECT * FROM settings")}
    if "grading" not in stored:
        return _unfinished(stored)
    return _finished(stored, _Blobs(old), evidence)


class _Blobs:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, blob: int | None) -> Any:
        """Return a blob's decoded content, or `None` if it is missing or damaged."""
        try:
            query = "SELECT digest, content FROM blobs WHERE id = ?"
            [(digest, packed)] = self._database.execute(query, [blob]).fetchall()
            content = zlib.decompress(packed)
        except (ValueError, TypeError, zlib.error, sqlite3.DatabaseError):
            return None
        is_sound = hashlib.sha256(content).digest() == digest
        return msgspec.msgpack.decode(content) if is_sound else None


def _unfinished(stored: Stored) -> Record:
    """Keep only the seed and adjustments, since an unfinished grading stored no class or scheme."""
    return Record(Settings(seed=stored.get("seed", "")), adjustments=_adjustments(stored))


def _finished(stored: Stored, blobs: _Blobs, evidence: Evidence) -> Record:
    grading, rows = stored["grading"], stored["rows"]
    cases = [Case(name, text) for name, text in grading["cases"].items()]
    tests = [
        StoredTest(number, t["case"], t["trial"]["command"], t["trial"]["input"], t["expected"])
        for number, t in enumerate(grading["tests"], 1)
    ]
    settings, seed = _settings(stored), stored.get("seed", "")
    drawn = seed and assignment_for(parse_scheme(settings.scheme)).built_in_cases(int(seed))
    has_own_cases = drawn != grading["cases"]
    record = with_tests_converted(
        Record(settings, cases, tests), evidence, has_own_cases=has_own_cases
    )
    mover = _Mover(blobs, Graded(record, evidence, may_add=True))
    submissions = [mover.submission(row, has_deadline=bool(settings.deadline)) for row in rows]
    marks = [_last_mark(row, each) for row, each in zip(rows, submissions, strict=True)]
    now = datetime.now(UTC).replace(microsecond=0)
    record = replace(
        record,
        submissions=submissions,
        deliveries=[
            Delivery(path, each.id, each.files)
            for path in settings.batch_paths
            for each in submissions
        ],
        adjustments=_adjustments_of_class(stored),
        marks=marks,
        history=[Event(now, m.submission, None, m.mark, "kept from version 1") for m in marks],
    )
    return replace(record, settings=replace(record.settings, rules_of_marks=rules_of(record)))


def _settings(stored: Stored) -> Settings:
    grading, seed = stored["grading"], stored.get("seed", "")
    scheme = parse_scheme(grading["scheme_text"])
    seconds = grading["scheme"]["limits"]["seconds"]
    return Settings(
        scheme=grading["scheme_text"],
        timeout=None if seconds == scheme.limits.seconds else seconds,
        seed=seed,
        deadline=grading["deadline"],
        zone=None if grading["deadline"] else "",
        hunt=any(row["findings"] for row in stored["rows"]),
        confined=grading["confined"],
        batch_paths=tuple(grading["hidden"][:1]),
        other_paths=tuple(grading["hidden"][1:]),
        is_finished=True,
    )


class _Mover:
    def __init__(self, blobs: _Blobs, graded: Graded) -> None:
        self._blobs, self._graded, self._evidence = blobs, graded, graded.evidence

    def submission(self, row: Stored, *, has_deadline: bool) -> Submission:
        flags, note = row["flags"], row["note"]
        files = self._move_evidence(row)
        if is_lost := bool(row["files"]) and files is None:
            note = "its stored files were damaged: give the submissions again"
        is_timed = has_deadline and not any("time unknown" in flag for flag in flags)
        # An override hid the flag `not marked`. Work with no files is either missing or unreadable.
        is_unreadable = is_lost or (not row["files"] and Flag.MISSING not in flags)
        return Submission(
            id=row["submission"],
            name=row["name"],
            key=row["key"],
            files=files,
            flags="\n".join(flag for flag in flags if flag in _INTAKE_FLAGS),
            note=note,
            is_late=Flag.LATE_TIME_UNKNOWN in flags,
            is_unreadable=is_unreadable,
            failure=row["private_note"] if files and _has_failed(row) else "",
            carried_days=row["days_late"] if files and is_timed else None,
        )

    def _move_evidence(self, row: Stored) -> int | None:
        if not (content := self._blobs.get(row["files"])):
            return None
        files = self._evidence.add_files(content)
        blobs = map(self._blobs.get, [row["at_import"], *row["observations"]])
        graded, assignment = self._graded, self._graded.assignment
        found = zip(graded.trial_keys, graded.all_tests, blobs, strict=False)
        seen = {key: converted_observation(assignment, test, o) for key, test, o in found if o}
        self._evidence.add_observations(files, seen)
        if (findings := self._blobs.get(row["findings"])) is not None:
            converted = [converted_finding(assignment, _in_version_2(each)) for each in findings]
            self._evidence.add_hunt(files, graded.hunt_key, converted)
        return files


def _has_failed(row: Stored) -> bool:
    return Flag.NOT_MARKED in row["flags"] or Flag.RUN_FAILED in row["flags"]


def _in_version_2(finding: Stored) -> Stored:
    fault, trial, observation = finding["fault"], finding["test"]["trial"], finding["observation"]
    if trial["command"] == IMPORT_TEST.group:
        kind = FaultKind.IMPORT
    elif observation["ending"] in ("time", "cut short"):
        kind = FaultKind.SLOW
    else:
        kind = FaultKind.CRASH if fault["what"].startswith("crash") else FaultKind.ANSWER
    test = {
        "case": finding["text"],
        "group": trial["command"],
        "input": trial["input"],
        "answer": "",
    }
    return {**fault, **test, "kind": kind, "observation": observation}


def _last_mark(row: Stored, submission: Submission) -> LastMark:
    mark = None if row["mark"] is None else Fraction(row["mark"])
    from_tests = sum(map(Fraction, row["groups"].values()), Fraction())
    return LastMark(
        submission=submission.id,
        mark=mark,
        files=submission.files,
        from_tests=from_tests if row["passed"] else None,
        manual="",
        days_late=row["days_late"],
        change=Fraction(),
        override=mark if Flag.OVERRIDDEN in row["flags"] else None,
    )


def _adjustments(stored: Stored) -> list[Adjustment]:
    if "adjustments" not in stored:
        return []
    table = adjustments_table(stored["adjustments"], _ADJUSTMENTS_FILE)
    return read_adjustments(table, _ADJUSTMENTS_FILE, [], len, Mistakes())


def _adjustments_of_class(stored: Stored) -> list[Adjustment]:
    """Return the adjustments matched to students, with any override that only the rows have.

    A run that never finished may have stored adjustments that the rows do not show.
    """
    rows = stored["rows"]
    roll = Roll([Student(row["submission"], row["name"], row["key"]) for row in rows])
    adjustments = []
    for adjustment in _adjustments(stored):
        try:
            adjustments.append(replace(adjustment, submission=roll.find(adjustment.who)))
        except GraderError:
            adjustments.append(adjustment)  # the next run finds the student, or reports it
    overridden = {each.submission for each in adjustments if each.field == Field.MARK}
    for row in rows:
        if Flag.OVERRIDDEN in row["flags"] and row["submission"] not in overridden:
            who, mark = row["submission"], row["mark"]
            adjustments.append(
                Adjustment(who, Field.MARK, mark, Fraction(mark), who=who, file=_ADJUSTMENTS_FILE)
            )
    return adjustments
