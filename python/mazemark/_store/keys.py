"""The keys of the evidence: each is a digest of all, besides the files, that decides a result.

The interpreter, its packages and the grader's own source are left out on purpose. A marker who
installs something, or upgrades, must be able to change one mark without running the class again.
"""

from collections.abc import Sequence

from .._assignment.scheme import BuiltInScheme, FolderScheme, Scheme
from .._core.runs import Command, Setup, Trial
from .._core.verdicts import Test
from .documents import identify, to_bytes

_JUDGING = 1  # raise this when a way of comparing is corrected, so that all is judged anew


def trial_key(setup: Setup, trial: Trial, *, fresh: bool) -> int:
    command = _command(setup.command_of(trial))
    return identify(to_bytes([_conditions(setup), fresh, command, trial.input]))


def verdicts_key(scheme: Scheme, tests: Sequence[Test], trial_keys: Sequence[int]) -> int:
    answers = [(test.group, test.expected) for test in tests]
    return identify(to_bytes([_JUDGING, _comparing(scheme), trial_keys, answers]))


def hunt_key(setup: Setup, scheme: Scheme) -> int:
    asked = {name: _command(setup.commands[name]) for name in scheme.tested}
    sources: list[object] = []
    if isinstance(scheme, FolderScheme):
        sources = [scheme.like, *(_file(scheme, name) for name in (scheme.model, scheme.generator))]
    return identify(to_bytes([_conditions(setup), _comparing(scheme), asked, sources]))


def _command(command: Command) -> list[object]:
    how = [
        command.feed,
        command.imports,
        command.only_compiles,
        command.is_silent,
        command.collects,
    ]
    return [command.code, command.writes, command.stdin, command.script, how]


def _conditions(setup: Setup) -> list[object]:
    limits = setup.limits
    times = [float(limits.seconds), float(limits.short_seconds)]
    sizes = [limits.memory_mb, limits.output_bytes, limits.disk_mb]
    names = [setup.module, setup.error_class, setup.input_name]
    return [names, setup.confined, times, sizes, setup.prelude, setup.echo, setup.beside]


def _comparing(scheme: Scheme) -> list[object]:
    if isinstance(scheme, FolderScheme):
        groups = {n: [g.feed, g.raises, g.ignore, len(g.weights)] for n, g in scheme.tested.items()}
        return [groups, scheme.forbid, scheme.libraries, _file(scheme, scheme.assignment)]
    assert isinstance(scheme, BuiltInScheme)
    names = scheme.names
    return [scheme.assignment, names.main_class, names.error, names.report, names.noun]


def _file(scheme: FolderScheme, name: str) -> int:
    return identify(scheme.files.get(name, b""))
