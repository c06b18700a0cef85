"""Run a program on a few of the assignment's inputs, for the values that it computes on the way."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.program import source
from .._core.runs import Files, Observation, Recording, Run, Trial
from .._core.source import source_text
from .._core.steps import students_files
from .._grading.graded import Graded
from .._sandbox.runners import hosted
from .._util.errors import GraderError
from .sampler import MOST_DIGESTS

_FEWEST_INPUTS, _MOST_INPUTS = 6, 12
_BEST_LENGTH = 150  # characters: enough to compute much from, and quick to trace
_LONGEST_DICTATED = 50_000
_SECONDS, _SECONDS_IF_SLOW = 1, 0.25  # for a run, and for those after a time-out
_MOST_NOTES, _MOST_PLACES = 20_000, 2_000
_CONSTANT = 3  # a value seen on this many inputs is assumed not to depend on the input
_DIGEST_BITS = 32

FEATURE = np.dtype([("hash", "i8"), ("variable", "i2"), ("place", "i2")])
"""The record of a traced value. Its hash is the number of an input, then the value's digest.

All variables with the same name count as one, so that a grid that is passed from function to
function is not counted again in each. The place says which of them held the value.
"""


class Input(NamedTuple):
    trial: Trial
    answer: str
    is_secret: bool


class Place(NamedTuple):
    name: str
    file: str
    line: int
    kind: str
    """The kind of value. A variable that gives both runs and containers has two places."""


class Trace(NamedTuple):
    features: NDArray[np.void]
    places: str
    """The places, one on each line. A string saves memory, since a large class has millions."""
    trouble: str
    """The reason why the run on the first input did not finish, if it did not."""

    def place(self, number: int) -> Place:
        name, file, line, kind = self.places.split("\n")[number].split("\0")
        return Place(name, file, int(line), kind)


class Tracing:
    def __init__(self, graded: Graded) -> None:
        self._assignment, self._setup = graded.assignment, graded.setup
        self.modules = graded.scheme.modules
        self.inputs = _chosen(_all_inputs(graded))
        if not self.inputs:
            raise GraderError(
                "--run needs inputs, and none can be read from these tests: add a group with cases"
            )

    def of_the_model(self) -> list[Trace]:
        if self._assignment.scheme.has_model:
            return [self.trace(self._assignment.scheme.model_files, is_the_model=True)]
        solution = self._assignment.solution_to_mutate()
        return [self.trace(solution.files, is_the_model=True)] if solution else []

    def trace(self, files: Files, *, is_the_model: bool = False) -> Trace:
        found, trouble, seconds = defaultdict[tuple[str, ...], list[int]](list), "", float(_SECONDS)
        files = self._assignment.as_run(files)
        with hosted(replace(self._setup, is_for_model=is_the_model), files) as run:
            for number, given in enumerate(self.inputs):
                seen = self._run(run, files, given, seconds)
                for place, digests in _digests(seen).items():
                    found[place] += (number << _DIGEST_BITS | each for each in digests)
                trouble = trouble if number else _trouble(seen)
                seconds = _SECONDS_IF_SLOW if seen.timed_out else seconds
        return _as_trace(dict(islice(found.items(), _MOST_PLACES)), trouble)

    def values(self, files: Files, number: int, hashes: Collection[int]) -> dict[int, str]:
        """Run the files again on one input, and return the values that have these hashes."""
        files, wanted = self._assignment.as_run(files), {str(digest_of(h)): h for h in hashes}
        with hosted(self._setup, files) as run:
            seen = self._run(run, files, self.inputs[number], _SECONDS, tuple(map(int, wanted)))
        return {wanted[note[0]]: note[1] for note in seen.events if note[1:] and note[0] in wanted}

    def _run(
        self, run: Run, files: Files, given: Input, seconds: float, wanted: tuple[int, ...] = ()
    ) -> Observation:
        own = tuple(students_files(self._setup, files))
        provided = self._assignment.provided.items()
        data = (source_text(content) for name, content in provided if name in given.trial.input)
        dictated = "\0".join([given.trial.input, given.answer, *data])[:_LONGEST_DICTATED]
        recording = Recording(source("sampler", __package__), (own, dictated, wanted))
        command = replace(self._setup.command_of(given.trial), recording=recording)
        return run(replace(given.trial, own=command), min(seconds, self._setup.limits.seconds))


def _as_trace(found: dict[tuple[str, ...], list[int]], trouble: str) -> Trace:
    inputs = Counter(map(digest_of, {each for hashes in found.values() for each in hashes}))
    variables, features = dict[tuple[str, str], int](), dict[tuple[int, int], int]()
    for number, ((name, _, _, kind), hashes) in enumerate(found.items()):
        variable = variables.setdefault((name.rpartition(".")[2], kind), len(variables))
        for each in hashes:
            if inputs[digest_of(each)] < _CONSTANT:
                features.setdefault((each, variable), number)
    rows = [(*feature, place) for feature, place in features.items()]
    return Trace(np.array(rows, FEATURE), "\n".join(map("\0".join, found)), trouble)


def input_of(hash: int) -> int:
    return hash >> _DIGEST_BITS


def digest_of(hash: int) -> int:
    return hash & ((1 << _DIGEST_BITS) - 1)


def _all_inputs(graded: Graded) -> dict[tuple[str, str], list[Input]]:
    """Return the inputs that have an answer, by group and function."""
    assignment, found = graded.assignment, defaultdict(list)
    suites = {feed.name for feed in assignment.suites}
    calls = (
        (each.group, Input(assignment.feeds[each.group].trial(each.text), "", not each.is_public))
        for each in (assignment.examples if suites else ())
        if each.group in suites and not each.error
    )
    cases = (
        (test.group, Input(test.trial, test.expected, not assignment.is_public(test.case)))
        for test in assignment.live_tests
        if not (test.rules.suite or test.answer.error or graded.scheme.groups[test.group].raises)
    )
    for group, given in *calls, *cases:
        found[group, assignment.feeds[group].topic(given.trial.input).function].append(given)
    return found


def _chosen(topics: dict[tuple[str, str], list[Input]]) -> list[Input]:
    """Choose an input from each topic in turn, each time the one nearest to the best length."""
    chosen: dict[str, Input] = {}
    count = min(max(len(topics), _FEWEST_INPUTS), _MOST_INPUTS)
    for inputs in [*topics.values()] * count:
        left = (each for each in inputs if each.trial.input not in chosen)
        if len(chosen) < count and (
            best := min(left, key=_distance_from_best_length, default=None)
        ):
            chosen[best.trial.input] = best
    return list(chosen.values())


def _distance_from_best_length(given: Input) -> float:
    return abs(math.log((len(given.trial.input) + 1) / _BEST_LENGTH))


def _digests(seen: Observation) -> dict[tuple[str, ...], list[int]]:
    """Return each place's lowest digests. The submission may have tampered with the notes."""
    found = defaultdict[tuple[str, ...], set[int]](set)
    for note in islice(_well_formed(seen), _MOST_NOTES):
        with suppress(ValueError):
            found[note[:4]].update(digest_of(int(digest)) for digest in note[4:])
    return {place: sorted(digests)[:MOST_DIGESTS] for place, digests in found.items()}


def _well_formed(seen: Observation) -> Iterator[tuple[str, ...]]:
    for note in seen.events:
        if note[4:] and note[2].isdecimal() and "\n" not in "".join(note[:4]):
            yield note


def _trouble(seen: Observation) -> str:
    if seen.raised and seen.raised.name != "SystemExit":
        return f"lacks {seen.missing}" if seen.missing else f"raises {seen.raised.name}"
    return "runs out of time" * seen.timed_out
