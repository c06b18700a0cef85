"""What the submissions are and did. Nothing here is ever changed, only added to or made again."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from msgspec import Struct

from .._core.runs import Files, Observation
from .._core.verdicts import FaultKind, Finding
from .._util.errors import GraderError
from . import documents
from .tables import Reader, insert, insert_observations


class Judged(Struct, frozen=True, eq=False):
    """What marks need of a verdict. Equal ones that are stored are one object, quick to hash."""

    passed: tuple[bool, ...]
    flags: frozenset[str]


class Hunted(NamedTuple):
    findings: int
    has_bug: bool


class Evidence:
    """Verdicts are in memory. Files and observations are read when they are asked for."""

    def __init__(self, database: sqlite3.Connection, reader: Reader) -> None:
        self.database = database
        self._contents = contents = {key for key, _ in reader.evidence("contents")}
        self._verdicts: dict[int, dict[int, str]] = defaultdict(dict)
        for files, tests, verdicts in reader.evidence("verdicts"):
            self._verdicts[files][tests] = verdicts
        self._hunts = {
            (files, hunt): Hunted(findings, bool(has_bug))
            for files, hunt, findings, has_bug in reader.evidence("hunts")
            if findings in contents
        }

    def add_files(self, files: Files) -> int:
        listing = {path: self._put(content) for path, content in files.items()}
        return self._put(documents.to_bytes(listing))

    def files(self, key: int) -> Files:
        return {path: self._get(content) for path, content in self._document(key).items()}

    def has_files(self, key: int) -> bool:
        return key in self._contents and self._contents.issuperset(self._document(key).values())

    def add_observations(self, files: int, by_trial: Mapping[int, Observation]) -> None:
        keys = {trial: self.put_observation(seen) for trial, seen in by_trial.items()}
        self.link_observations(files, keys)

    def put_observation(self, observation: Observation) -> int:
        """It counts for nothing until it is linked."""
        return self._put(documents.to_bytes(documents.from_observation(observation)))

    def link_observations(self, files: int, keys: dict[int, int]) -> None:
        """`keys` has the id of an observation for each trial."""
        insert_observations(self.database, files, keys)
        self.database.execute("DELETE FROM verdicts WHERE files = ?", [files])
        self._verdicts.pop(files, None)

    def observed(self, files: int) -> dict[int, int]:
        """For each trial that these files have been run on, the id of the observation."""
        query = "SELECT trial, observation FROM observations WHERE files = ?"
        return dict(self.database.execute(query, [files]))

    def observation(self, key: int) -> Observation:
        return documents.to_observation(self._document(key))

    def add_verdicts(self, files: int, tests: int, verdicts: Sequence[Judged]) -> None:
        """One for each test of the list that has the key `tests`."""
        text = "\n".join(map(_line, verdicts))
        insert(self.database, "verdicts", [(files, tests, text)])
        self._verdicts[files][tests] = text

    def verdicts(self, files: int, tests: int) -> tuple[Judged, ...] | None:
        text = self._verdicts[files].get(tests)
        return None if text is None else _verdicts(text)

    def add_hunt(self, files: int, hunt: int, findings: list[Finding]) -> None:
        key = self._put(documents.to_bytes(list(map(documents.from_finding, findings))))
        has_bug = any(finding.fault.kind is not FaultKind.SLOW for finding in findings)
        insert(self.database, "hunts", [(files, hunt, key, int(has_bug))])
        self._hunts[files, hunt] = Hunted(key, has_bug)

    def hunt(self, files: int, hunt: int) -> Hunted | None:
        return self._hunts.get((files, hunt))

    def findings(self, key: int) -> list[Finding]:
        return list(map(documents.to_finding, self._document(key)))

    def _put(self, content: bytes) -> int:
        key = documents.identify(content)
        if key not in self._contents:
            insert(self.database, "contents", [(key, zlib.compress(content, 1))])
            self._contents.add(key)
        return key

    def _get(self, key: int) -> bytes:
        rows = self.database.execute("SELECT content FROM contents WHERE id = ?", [key]).fetchall()
        if not rows:
            raise GraderError("some stored files are lost: give the submissions again")
        return zlib.decompress(rows[0][0])

    def _document(self, key: int) -> Any:
        return json.loads(self._get(key))


def _line(judged: Judged) -> str:
    passed = "".join("1" if part else "0" for part in judged.passed)
    return "\t".join([passed, *sorted(judged.flags)])


@lru_cache(1 << 10)
def _verdicts(text: str) -> tuple[Judged, ...]:
    return tuple(map(_judged, text.split("\n")))


@cache
def _judged(line: str) -> Judged:
    passed, *flags = line.split("\t")
    return Judged(tuple(part == "1" for part in passed), frozenset(flags))
