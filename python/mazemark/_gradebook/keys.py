"""The keys of the evidence: each is a digest of all, besides the files, that decides a result.

The interpreter, its packages and the grader's own source are left out on purpose. A marker who
installs something, or upgrades, must be able to change one mark without running the class again.
"""

from collections.abc import Sequence

from .._model import Test
from .._running.model import Setup, Trial
from .._setting.scheme import Scheme
from .documents import identify, to_bytes

_JUDGING = 1  # raise this when a way of comparing is corrected, so that all is judged anew


def trial_key(setup: Setup, trial: Trial, *, fresh: bool) -> int:
    command = setup.commands[trial.command]
    return identify(
        to_bytes([_conditions(setup), fresh, command.code, command.writes, trial.input])
    )


def verdicts_key(scheme: Scheme, tests: Sequence[Test], trial_keys: Sequence[int]) -> int:
    answers = [(test.group, test.expected) for test in tests]
    return identify(to_bytes([_JUDGING, _wording(scheme), trial_keys, answers]))


def hunt_key(setup: Setup, scheme: Scheme) -> int:
    return identify(to_bytes([_conditions(setup), _wording(scheme), sorted(scheme.tested)]))


def _conditions(setup: Setup) -> list[object]:
    limits = setup.limits
    times = [float(limits.seconds), float(limits.short_seconds)]
    sizes = [limits.memory_mb, limits.output_bytes, limits.disk_mb]
    return [setup.module, setup.error_class, setup.input_name, setup.confined, times, sizes]


def _wording(scheme: Scheme) -> list[str]:
    names = scheme.names
    return [scheme.assignment, names.main_class, names.error, names.report, names.noun]
