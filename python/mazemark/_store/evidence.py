"""The stored files and results of submissions. Entries are added or replaced, never edited."""

import json
import os
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec import Struct

from .._core.runs import Files, Observation, Trial
from .._core.verdicts import FaultKind, Finding, Passed, Share
from .documents import from_json, identify, to_bytes


class Judged(Struct, frozen=True, eq=False):
    """The part of a verdict that marks depend on.

    Equal verdicts that are read from the store are one object, so they are quick to hash.
    """

    passed: tuple[Passed, ...]
    flags: frozenset[str]


class Verdicts(NamedTuple):
    """All the verdicts on one set of files."""

    tests: tuple[Judged, ...] = ()
    flags: frozenset[str] = frozenset()
    """The flags that do not belong to any single test."""
    lost_groups: frozenset[str] = frozenset()
    """The groups whose marks are lost because the code uses something forbidden."""


class Hunted(NamedTuple):
    findings: int
    has_bug: bool


class Evidence:
    """The evidence tables. Indexes are kept in memory, and everything else is read on demand."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._contents = {key for (key,) in database.execute("SELECT id FROM contents")}
        self._verdicts: dict[int, dict[int, int]] = defaultdict(dict)
        for files, tests, key in database.execute("SELECT * FROM verdicts"):
            self._verdicts[files][tests] = key
        self._hunts = {
            (files, hunt): Hunted(findings, bool(has_bug))
            for files, hunt, findings, has_bug in database.execute("SELECT * FROM hunts")
        }
        self._read_verdicts = lru_cache(1 << 13)(self._read_verdicts_anew)

    @property
    def paths(self) -> list[str]:
        """The path of the database's file, or an empty list if the database is temporary."""
        query = "SELECT CAST(file AS BLOB) FROM pragma_database_list"
        return [os.fsdecode(file) for (file,) in self.database.execute(query) if file]

    def add_files(self, files: Files) -> int:
        return self.put(to_bytes({path: self.put(content) for path, content in files.items()}))

    def files(self, key: int) -> Files:
        contents = json.loads(self.get(key))
        # These files are written to disk for each test, and the gradebook may be untrusted.
        if any(path.startswith("/") or ".." in path.split("/") for path in contents):
            raise sqlite3.DatabaseError("a stored file would lie outside its folder")
        return {path: self.get(content) for path, content in contents.items()}

    def add_observations(self, files: int, by_trial: Mapping[int, Observation]) -> None:
        keys = {trial: self.put_observation(seen) for trial, seen in by_trial.items()}
        self.link_observations(files, keys)

    def put_observation(self, observation: Observation) -> int:
        """Store an observation and return its id. It has no effect until it is linked."""
        return self.put(to_bytes(observation))

    def link_observations(self, files: int, keys: dict[int, int]) -> None:
        """Link these files to their observation's id in each trial, and drop their verdicts."""
        rows = ((files, trial, observation) for trial, observation in keys.items())
        self.database.executemany("REPLACE INTO observations VALUES (?, ?, ?)", rows)
        self.database.execute("DELETE FROM verdicts WHERE files = ?", [files])
        self._verdicts.pop(files, None)

    def observed(self, files: int) -> dict[int, int]:
        """Return, for each trial that these files have been run on, the id of the observation."""
        query = "SELECT trial, observation FROM observations WHERE files = ?"
        return dict(self.database.execute(query, [files]))

    def observation_id(self, files: int, trial: int) -> int:
        query = "SELECT observation FROM observations WHERE files = ? AND trial = ?"
        return int(self.database.execute(query, [files, trial]).fetchone()[0])

    def observation(self, key: int) -> Observation:
        return from_json(self.get(key), Observation)

    def add_verdicts(self, files: int, tests: int, verdicts: Verdicts) -> None:
        """Store the verdicts of the list of tests that has the key `tests`."""
        rows = [
            ("".join(str(part + 0) for part in t.passed), *sorted(t.flags)) for t in verdicts.tests
        ]
        key = self.put(to_bytes([rows, sorted(verdicts.flags), sorted(verdicts.lost_groups)]))
        self.database.execute("REPLACE INTO verdicts VALUES (?, ?, ?)", (files, tests, key))
        self._verdicts[files][tests] = key

    def verdicts(self, files: int, tests: int) -> Verdicts | None:
        key = self._verdicts[files].get(tests)
        return None if key is None else self._read_verdicts(key)

    def _read_verdicts_anew(self, key: int) -> Verdicts:
        rows, flags, lost_groups = json.loads(self.get(key))
        return Verdicts(
            tuple(judged(*row) for row in rows), frozenset(flags), frozenset(lost_groups)
        )

    def add_hunt(self, files: int, hunt: int, findings: list[Finding]) -> None:
        """Store a hunt's findings, with only each trial's input: the scheme gives the rest."""
        bare = [
            replace(f, test=replace(f.test, trial=Trial(f.test.group, f.test.trial.input)))
            for f in findings
        ]
        has_bug = any(finding.fault.kind is not FaultKind.SLOW for finding in findings)
        self._hunts[files, hunt] = hunted = Hunted(self.put(to_bytes(bare)), has_bug)
        self.database.execute("REPLACE INTO hunts VALUES (?, ?, ?, ?)", (files, hunt, *hunted))

    def hunt(self, files: int, hunt: int) -> Hunted | None:
        return self._hunts.get((files, hunt))

    def findings(self, key: int) -> list[Finding]:
        return from_json(self.get(key), list[Finding])

    def put(self, content: bytes) -> int:
        if (key := identify(content)) not in self._contents:
            self.database.execute(
                "REPLACE INTO contents VALUES (?, ?)", (key, zlib.compress(content, 1))
            )
            self._contents.add(key)
        return key

    def get(self, key: int) -> bytes:
        """Return the content with this id. zlib detects damage that SQLite's check would miss."""
        try:
            [(packed,)] = self.database.execute("SELECT content FROM contents WHERE id = ?", [key])
            return zlib.decompress(packed)
        except (ValueError, TypeError, zlib.error) as error:
            raise sqlite3.DatabaseError("a stored file or result cannot be read") from error


@cache
def judged(passed: str, *flags: str) -> Judged:
    """Read one test's verdict: a 1 or a 0 for each part, or a share like 2/5, and then flags."""
    parts = [Share(passed)] if "/" in passed else [part == "1" for part in passed]
    return Judged(tuple(parts), frozenset(flags))
