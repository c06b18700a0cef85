"""Only what a submission did can cost it marks.

Every signal goes to a process that the test's own grader started.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from mazemark import GraderError
from mazemark._core.interference import Attempt, undisturbed
from mazemark._core.runs import Observation
from mazemark._sandbox import runners
from processes import python
from submissions import CORRECT, cohort, marks_table

# It says who it is, and then works on. Like many a submission, it swallows every exception.
PATIENT = """
import os, time
try:
    with open("notice", "w") as file: file.write(os.readlink("/proc/self"))
    os.rename("notice", "pid")
    for _ in range(20): time.sleep(0.01)
    print("right")
except: print("wrong")
"""


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


def started_tests(folder, is_over):
    """The id of each run of `PATIENT` under `folder`, as it starts."""
    seen = set()
    while not is_over():
        with suppress(OSError):
            for process in {int(path.read_text()) for path in folder.glob("*/work/pid")} - seen:
                seen.add(process)
                yield process
        time.sleep(0.005)


@pytest.fixture
def disturbed(observe, tmp_path, monkeypatch):
    """Observes `PATIENT`, and calls `disturb` with the id of each of its first few runs."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    runners.stop()

    def disturbed(disturb, times=1, **options):
        with ThreadPoolExecutor(1) as pool:
            result = pool.submit(observe, PATIENT, group="import", seconds=0.5, **options)
            disturbed.runs = 0
            for process in started_tests(tmp_path, result.done):
                disturbed.runs += 1
                if disturbed.runs <= times:
                    disturb(process)
                if result.done():
                    break
        return result.result()

    return disturbed


@pytest.mark.parametrize("name", ["TERM", "HUP", "INT", "KILL", "SEGV", "PROF", "STOP"])
def test_a_test_that_is_signalled_runs_again(disturbed, way, name):
    observation = disturbed(lambda test: os.kill(test, signal.Signals[f"SIG{name}"]), **way)
    assert (observation.ending, observation.stdout, disturbed.runs) == ("exit", "right\n", 2)


def test_a_storm_of_signals_never_passes_for_a_crash(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    chance, right, crash = random.Random(1), Observation("exit"), Observation("signal")
    blows = [signal.SIGSEGV, signal.SIGALRM, signal.SIGPROF, signal.SIGTERM, signal.SIGKILL]

    def attempt():
        is_hit = chance.random() < 0.4
        return Attempt(crash, {chance.choice(blows)}) if is_hit else Attempt(right, set())

    assert all(undisturbed(attempt, {"kill", "os"}) == right for _ in range(5000))


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_signals_that_persist_give_no_observation(disturbed, way, name):
    with pytest.raises(GraderError, match=f"{name} from outside"):
        disturbed(lambda test: os.kill(test, signal.Signals[name]), times=99, **way)


def test_a_test_that_is_stopped_time_and_again_is_not_charged(disturbed, way):
    def hold_up(test):
        with suppress(ProcessLookupError):
            for _ in range(6):
                os.kill(test, signal.SIGSTOP)
                time.sleep(0.3)
                os.kill(test, signal.SIGCONT)
                time.sleep(0.02)

    observation = disturbed(hold_up, **way)
    assert (observation.ending, observation.stdout) == ("exit", "right\n")


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL", "SIGSTOP"])
@pytest.mark.parametrize("generations", [1, 2], ids=["host", "zygote"])
def test_a_signal_to_a_runner_costs_nothing(disturbed, generations, name):
    def disturb(process):
        for _ in range(generations):
            process = parent_of(process)
        os.kill(process, signal.Signals[name])

    assert disturbed(disturb).stdout == "right\n"


@pytest.mark.parametrize("whole_job", [False, True])
def test_a_grader_stopped_past_the_wall_limit_fails_no_one(tmp_path, cases, whole_job):
    cohort(tmp_path / "in", a=CORRECT + PATIENT.replace("print", "str"))
    command = [sys.executable, "-m", "mazemark", "grade", "in", "--out", "out", "--cases", cases]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([*command, "--timeout", "0.5"], cwd=tmp_path, env=environment) as grader:
        tests = started_tests(tmp_path, lambda: grader.poll() is not None)
        _, test = next(tests), next(tests)  # the first only imports
        job = [grader.pid, parent_of(test), test] if whole_job else [grader.pid]
        for process in job:
            os.kill(process, signal.SIGSTOP)
        time.sleep(1)
        for process in reversed(job):
            os.kill(process, signal.SIGCONT)
    row = marks_table(tmp_path / "out")["a"]
    assert (row["mark"], row["flags"]) == ("10.00", "")


@pytest.mark.parametrize(
    ("code", "ending", "raised"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", "signal", None),
        ("signal.raise_signal(signal.SIGTERM)", "signal", None),
        ("signal.raise_signal(signal.SIGRTMIN + os.getpid() % 20)", "signal", None),
        ("signal.raise_signal(signal.SIGINT)", "exit", "KeyboardInterrupt"),
        ("raise KeyboardInterrupt", "exit", "KeyboardInterrupt"),
        ("signal.setitimer(signal.ITIMER_REAL, 0.01); time.sleep(9)", "signal", None),
        ("os.abort()", "signal", None),
        ("os.kill(os.getpid(), signal.SIGSTOP)", "time", None),
    ],
)
def test_code_that_signals_itself_is_observed(observe, way, code, ending, raised):
    observation = observe(f"import os, signal, time; {code}", group="import", **way)
    assert (observation.ending, observation.raised and observation.raised.name) == (ending, raised)


def test_a_loaded_machine_gives_no_time_out_under_the_limit(observe, way):
    """The test shares its core with four others, which also wake and sleep between clock ticks."""
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [max(everywhere)])
    spin = "import time\nwhile time.process_time() < {}: {}"
    loads = [spin.format(9, work) for work in ["pass", "pass", "pass", "time.sleep(1e-4)"]]
    hogs = [subprocess.Popen([sys.executable, "-c", load]) for load in loads]
    try:
        runners.stop()
        assert observe(spin.format(0.85, "0"), group="import", seconds=1, **way).ending == "exit"
    finally:
        os.sched_setaffinity(0, everywhere)
        for hog in hogs:
            hog.kill()
            hog.wait()


def test_a_disk_without_inodes_is_no_zero(tmp_path, graded, monkeypatch):
    disk = os.statvfs(tmp_path)
    fields = {name: getattr(disk, name) for name in dir(disk) if name.startswith("f_")}
    full = SimpleNamespace(**fields | {"f_files": 1000, "f_favail": 0})
    monkeypatch.setattr(os, "statvfs", lambda path: full)
    row = graded(cohort(tmp_path / "in", a=CORRECT), status=1)["a"]
    assert (row["mark"], row["flags"], "no inodes" in row["note"]) == ("", "not marked", True)


def test_a_disk_that_was_full_only_during_the_test_is_noticed(observe):
    source = "try: open('/dev/full', 'wb', 0).write(b'x')\nexcept OSError: raise ValueError"
    with pytest.raises(GraderError, match="is full"):
        observe(source, confined=False)


@pytest.mark.parametrize(
    ("option", "kind", "amount"),
    [("-t", "CPU", 20), ("-f", "FSIZE", 4 << 20), ("-n", "NOFILE", 100)],
)
def test_a_hard_limit_below_ours_is_named(tmp_path, cases, option, kind, amount):
    import resource

    cohort(tmp_path / "in", a=CORRECT)
    run = python(
        *("-m", "mazemark", "grade", "in", "--out", "out", "--cases", cases),
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (amount,) * 2),
    )
    assert (run.returncode, f"`ulimit {option}` allows" in run.stderr) == (1, True), run.stderr
