"""Making the step-by-step table, which shows a student's code running on a finding's input.

The test is run once more, with `inside/tracer.py`. `replay.py` turns its events into rows, this
module cuts them off where the run goes wrong, and `folding.py` shortens the result. A table is only
an aid, so none is made if there is any doubt.
"""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from dataclasses import replace

from .._util.errors import GraderError
from . import texts
from .answers import ALL_WHITESPACE, ORDER, OUTPUT, WHITESPACE
from .comparing import answer_of
from .folding import folded, remark, turns_at
from .program import source
from .replay import Replay, Row
from .runs import Files, Observation, Recording, Run, Setup, Step
from .statements import DEFINITIONS
from .verdicts import FaultKind, Finding

_SECONDS = 1
_MOST_EVENTS, _MOST_IF_ENDLESS = 4_000, 600
# An endless run is suspected after `_MANY` iterations or calls, and `_FEW` of them are shown.
_FEW, _MANY = 3, 12
_LONGEST_EFFECT = 240
_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-fA-F]+")


def with_steps(setup: Setup, files: Files, run: Run, finding: Finding) -> Finding:
    """Return the finding with its steps, if they fit in a short table. `run` must run `files`."""
    trial, own = finding.test.trial, students_files(setup, files)
    if finding.fault.kind in (FaultKind.IMPORT, FaultKind.DENIAL) or trial.step or not own:
        return finding
    most_events = _MOST_IF_ENDLESS if _runs_away(finding.observation) else _MOST_EVENTS
    recording = Recording(source("tracer"), (tuple(own), most_events))
    command = replace(setup.command_of(trial), recording=recording)
    try:
        traced = run(replace(trial, own=command), min(_SECONDS, setup.limits.seconds))
    except GraderError:  # tracing can make the runner fail
        return finding
    try:
        rows = folded(_rows(finding, traced, own))
    except (ValueError, LookupError, RecursionError):  # the submission has corrupted the notes
        return finding
    return replace(finding, steps=tuple(map(_step, rows)))


def students_files(setup: Setup, files: Files) -> Files:
    """Return the Python files, except unchanged copies of those that the assignment provides."""
    return {
        name: code
        for name, code in sorted(files.items())
        if name.endswith(".py") and hashlib.sha256(code).hexdigest() != setup.provided.get(name)
    }


def _runs_away(seen: Observation) -> bool:
    is_too_deep = seen.raised is not None and seen.raised.name == "RecursionError"
    return is_too_deep or seen.never_ends or seen.ending in ("output", "memory")


def _rows(finding: Finding, traced: Observation, files: Files) -> list[Row]:
    """Return the rows up to where the run goes wrong, if the traced run is like the finding's."""
    *events, (ending, *_) = traced.events
    seen = finding.observation
    if _runs_away(seen):
        rows = Replay(events, files).rows if ending == "cut" else []
        return _first_calls(rows) if seen.raised else _first_turns(rows, seen.loop)
    if ending != "end" or _gist(traced, finding) != _gist(seen, finding):
        return []
    replay = Replay(events, files)
    return _to_the_wrong_line(replay, finding) or replay.rows


def _gist(seen: Observation, finding: Finding) -> str:
    answer = replace(answer_of(seen, finding.test.rules), files={})
    frames = seen.raised and seen.raised.frames
    return _ADDRESS.sub("", repr((seen.ending, answer, sorted(seen.files.items()), frames)))


def _first_calls(rows: list[Row]) -> list[Row]:
    """Return the rows of the first few calls of an endless recursion."""
    under_way: list[int] = []
    for at, row in enumerate(rows):
        if isinstance(row.statement, DEFINITIONS):
            under_way[row.depth :] = [at]
    if len(under_way) < _MANY:
        return []
    [(function, _)] = Counter(rows[at].statement for at in under_way).most_common(1)
    end = [at for at in under_way if rows[at].statement is function][_FEW]
    return [*rows[:end], remark("and so on, until Python stops it", rows[end].depth)]


def _first_turns(rows: list[Row], proved: tuple[str, int] | None) -> list[Row]:
    """Return the rows of an unfinished loop's first few iterations, or up to the first repeat."""
    loops, seen = [], set[int]()
    for at, row in enumerate(rows):
        is_wanted = not proved or (row.file, row.statement.lineno) == proved
        if is_wanted and at not in seen and (turns := turns_at(rows, at)):
            seen.update(turn.start for turn in turns)
            if all(later.depth > row.depth for later in rows[turns[-1].stop + 1 :]):
                loops.append(turns)
    if len(turns := max(loops, key=len, default=[])) < _MANY:
        return []
    last, words = turns[_FEW - 1], "and so on, for many more turns"
    if proved:
        said = [[(rows[at].statement, rows[at].effects()) for at in turn] for turn in turns]
        repeats = (turn for at, turn in enumerate(turns) if said[at] in said[:at])
        last, words = next(repeats, last), "and so on, for ever"
    return [*rows[: last.stop], remark(words, rows[last.start].depth)]


def _to_the_wrong_line(replay: Replay, finding: Finding) -> list[Row]:
    """Return the rows up to the first wrong line of output, if that is the fault and is certain."""
    test, seen = finding.test, finding.observation
    rules, printed = test.rules, "".join(each.text for each in replay.printed)
    if (
        finding.fault.kind is not FaultKind.ANSWER
        or OUTPUT not in rules.channels
        or {ORDER, ALL_WHITESPACE} & {*rules.ignore}
        or (rules.check or test.answer.error or seen.without_prompts is not None)
        or _ADDRESS.sub("", printed) != _ADDRESS.sub("", seen.stdout)
        or texts.is_same_text(test.answer.output, printed, rules)
    ):
        return []

    def pieces(text: str) -> list[str]:
        return text.split() if WHITESPACE in rules.ignore else texts.lines_of(text, rules)

    right, done, line = pieces(test.answer.output), 0, ""
    for text, rows, is_own in replay.printed:
        whole, end, line = (line + text).rpartition("\n")
        for piece in pieces(whole + end):
            is_right = done < len(right) and texts.is_same_text(right[done], piece, rules)
            if not is_right and piece in finding.fault.observed and rows:
                if is_own:
                    replay.rows[rows - 1].outcomes = ["this is not the expected output"]
                return replay.rows[:rows]
            done += 1
    return []


def _step(row: Row) -> Step:
    effects = [_ADDRESS.sub("…", effect) for effect in row.effects()]
    if len(effects) > 2 * _FEW:
        effects[_FEW:-_FEW] = ["…"]
    shown = (each[:_LONGEST_EFFECT] + "…" * (len(each) > _LONGEST_EFFECT) for each in effects)
    return Step(row.file, row.statement.lineno if row.statement else 0, tuple(shown), row.depth)
