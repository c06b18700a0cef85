"""Preparing the folder for a runner, and noting how each of its tests goes."""

from __future__ import annotations

import builtins
import os
import random
import shutil
import sys
from collections.abc import Iterable
from importlib import invalidate_caches
from types import ModuleType, TracebackType
from typing import Any, NoReturn

from .guards import Guard, holds_a_wildcard, pin_assertions

FOLDER = os.getcwd()
_DECORATED = "weight", "number", "visibility", "hide_errors", "leaderboard_column"
_SHOWN_TYPES = type(None), int, float, complex, str, bytes, list, tuple, set, frozenset, dict
_WILDCARD = "=="  # among the names that were changed
_exit = os._exit


class Recorder:
    """The reporter for a `job` from `_core/suites/running.py`."""

    def __init__(self, job: dict[str, Any], harness: dict[str, Any], notes: int) -> None:
        self.job, self._harness, self._notes = job, harness, notes
        self.path = os.path.join(FOLDER, *job["file"].split("/"))
        self._lecturers = {os.path.join(FOLDER, *name.split("/")) for name in job["own_files"]}
        self._statements = {key or self.path: some for key, some in job["statements"].items()}
        self._lecturers.update(self._statements)
        self._counts: dict[str, int] = {}
        self._reset("")
        self._clear_the_folder()
        sys.path[0] = FOLDER  # in place of "", since a test may change its folder
        for name in job["modules"]:
            sys.modules.pop(name, None)  # a runner may have loaded a library of that name
        vars(builtins).update(_compared=self._compared, _held=self._held)
        random.seed(job["seed"])
        self.guard = Guard()
        self.guard.watch_runner(job["guarded"])
        for library in filter(None, map(sys.modules.get, job["comparing"])):
            self.guard.watch_comparisons(library)
        self._note("ready")
        os.dup2(1, 2)  # standard output is silent

    def _clear_the_folder(self) -> None:
        """Remove the student's files that a runner would load, or take for a test's library."""
        above = self.job["file"].split("/")[:-1]
        for depth in range(len(above) + 1):
            folder = "".join(f"{part}/" for part in above[:depth])
            for name in os.listdir(folder or ".") if os.path.isdir(folder or ".") else ():
                path = folder + name
                is_own = any(f"{own}/".startswith(f"{path}/") for own in self.job["own_files"])
                if name.partition(".")[0] in self.job["shadowed"] and not is_own:
                    if os.path.isdir(path):
                        shutil.rmtree(path)
                    elif name.endswith((".py", ".pyc", ".so", ".pyd")):
                        os.remove(path)
                elif depth < len(above) and name == above[depth] and not os.path.isdir(path):
                    os.remove(path)

    def write_the_tests(self) -> None:
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        with open(self.path, "w", encoding="utf-8") as file:
            file.write(self.job["code"][""])
        invalidate_caches()

    # Called by the tests' own code, as `instrumenting.py` has changed it

    def _compared(self, value: object, role: str = "", text: str = "", line: int = 0) -> object:
        if holds_a_wildcard(value, self._lecturers, self.job["words"]):
            self._has_wildcard = True
        if role:
            self._kept[line, role, text] = value
        return value

    def _held(self) -> None:
        """Release the values of an assertion that has passed."""
        self._kept.clear()

    # Collecting

    def key_for(self, *names: str) -> str:
        """Return a test's key. It uses a count, as parameter ids can vary by submission."""
        name = "::".join(names)
        self._counts[name] = self._counts.get(name, 0) + 1
        return f"{name} {self._counts[name]}"

    def describe(self, key: str, function: object = None, parameters: str = "") -> None:
        if self.job["only_collects"]:
            marks = (getattr(function, f"__{name}__", None) for name in _DECORATED)
            title = function.__doc__ if function else None
            self._note("test", key, parameters, *("" if x is None else x for x in (title, *marks)))

    def is_wanted(self, key: str, function: object = None) -> bool:
        """Reject omitted tests, and those imported from the student."""
        file = getattr(getattr(function, "__code__", None), "co_filename", "")
        is_the_students = file.startswith(FOLDER) and file not in self._lecturers
        is_wrapped = hasattr(function, "__wrapped__")  # as by a decorator that they had to write
        return key not in self.job["left_out"] and (is_wrapped or not is_the_students)

    def collected(
        self, keys: list[str], module: ModuleType | None = None, classes: Iterable[type] = ()
    ) -> None:
        """Announce the steps that will run, in their order."""
        if self._patched():
            self._note("aborted", "patched")
            self.finish()
        pin_assertions(classes)
        if module:
            self.guard.watch_module(module)
        for key in keys:
            self._note("step", key)
        self._note("collected")
        if self.job["only_collects"]:
            self.finish()

    def abort(self, error: BaseException) -> NoReturn:
        """End the process, since the runner cannot go on."""
        self.note_error("raised", error)
        self._note("aborted", "failed")
        self.finish()

    def finish(self) -> NoReturn:
        _exit(0)  # without waiting for threads that a test has left

    # Running

    def begin(self, key: str) -> None:
        self._reset(key)
        self._note("begun", key)
        self._harness.get("restart", int)()  # the timer of a run that looks for an endless loop

    def _reset(self, key: str) -> None:
        self._key, self._status, self._has_wildcard = key, "passed", False
        self._details: dict[str, str] = {}
        self._kept: dict[tuple[int, str, str], object] = {}

    def skip(self, reason: str) -> None:
        if self._status == "passed":
            self._status, self._details = "skipped", {"message": reason}

    def fail(self, error: BaseException | None = None, **details: str) -> None:
        """Fail the test, keeping its first error."""
        is_first, self._status = self._status != "failed", "failed"
        if is_first and self._key not in self.job["known"]:
            self._details = details
            if error is not None:
                self.note_error("raised", error)
                self._details = self._details_of(error) | details

    def end(self, function: object = None, score: object = None) -> None:
        changed = self._patched()
        if changed:
            self._status, self._details = "patched", {}
        elif self._has_wildcard and self.job["allowed"] is None:
            self._note("changed", _WILDCARD)
        elif self._has_wildcard and _WILDCARD not in self.job["allowed"]:
            self._status, self._details = "wildcard", {}
        score = getattr(function, "__score__", score)
        self._details["score"] = "" if score is None else str(score)
        self._details["ranking"] = str(getattr(function, "__leaderboard_value__", ""))
        fields = (text for pair in self._details.items() for text in pair)
        self._note("done", self._key, self._status, *fields)
        if changed:
            self.finish()

    def note_error(self, kind: str, error: BaseException) -> None:
        self._harness["note_error"](self._notes, kind, error, "", has_imported=True)

    def _patched(self) -> bool:
        """Return whether the runner is patched. If `allowed` is `None`, only note the patches."""
        changed = self.guard.changed()
        if self.job["allowed"] is not None:
            return not set(changed).issubset(self.job["allowed"])
        for name in changed:
            self._note("changed", name)
        return False

    def _note(self, *fields: object) -> None:
        self._harness["note"](self._notes, self.job["token"], *fields)

    def _details_of(self, error: BaseException) -> dict[str, str]:
        details = {"message": _shown(error, str)}
        if not isinstance(error, AssertionError) and type(error).__name__ != "Failed":
            details["message"] = f"{type(error).__name__}: {details['message']}"
        if not (place := self._last_place(error.__traceback__)):
            return details
        statements = self._statements[place.tb_frame.f_code.co_filename]
        first_line, details["line"], names = statements[place.tb_lineno]
        known, roles = place.tb_frame.f_locals, {}
        values = {n: known[n] for n in names if n in known and isinstance(known[n], _SHOWN_TYPES)}
        for (line, role, text), value in self._kept.items():
            if line == first_line and isinstance(error, AssertionError):
                roles[role], values[text] = value, value
                if role != "value":
                    del values[text]
        if "expected" in roles and "observed" in roles:
            sides = roles["expected"], roles["observed"]
            are_lines = all(type(side) is str and "\n" in side for side in sides)
            details["expected"], details["observed"] = (
                _shown(side, str if are_lines else repr) for side in sides
            )
            details["message"] = _shown(roles.get("message", ""), str)  # and not the runner's
        details["values"] = "\n".join(f"{text} is {_shown(v, repr)}" for text, v in values.items())
        return details

    def _last_place(self, traceback: TracebackType | None) -> TracebackType | None:
        """Return the innermost frame of the test's own code."""
        last = None
        while traceback:
            if traceback.tb_lineno in self._statements.get(
                traceback.tb_frame.f_code.co_filename, ()
            ):
                last = traceback
            traceback = traceback.tb_next
        return last


def _shown(value: object, show: Any) -> str:
    try:
        return str(show(value))
    except Exception:
        return f"(a {type(value).__name__} that cannot be shown)"
