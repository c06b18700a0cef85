"""Nothing is lost, and nothing is run twice."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
import venv
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from multiprocessing import get_context
from types import SimpleNamespace

import pytest

from mazemark import GraderError, grade
from mazemark._grading.opening import open_graded
from processes import python
from slips import SLIPS
from submissions import CORRECT, Counting, changed, cohort, marks_table, scheme_text, write_tree

pytestmark = pytest.mark.filterwarnings("ignore:submissions run with all your rights")


def test_only_what_has_changed_is_run(tmp_path, cases):
    submissions = cohort(tmp_path / "in", a=CORRECT, b="", c=SLIPS["runs left unmerged"][1])

    def runs(**options):
        with Counting(2) as executor:
            runs.marks = grade(
                submissions, tmp_path / "out", cases=cases, executor=executor, **options
            )
        return executor.runs

    assert (runs(), runs()) == (3, 0)
    assert runs.marks == {"a": 10, "b": 0, "c": 7}
    cohort(submissions, b=CORRECT + "# again")
    assert (runs(), runs.marks["b"]) == (1, 10)
    write_tree(tmp_path, {"s.toml": changed("marks = 3", "marks = 0.5", scheme_text("maze"))})
    assert (runs(scheme=tmp_path / "s.toml"), runs.marks["a"]) == (0, 7.5)
    assert (runs(rerun=["c"]), runs(rerun=True)) == (1, 3)
    assert (runs(timeout=9), runs(fresh=True), runs(sandbox=False)) == (3, 3, 3)
    (cases / "bad_1.txt").write_text("5")
    assert runs() == 3


def test_an_installation_runs_only_those_that_lacked_it(tmp_path, cases):
    cohort(tmp_path / "in", a=CORRECT, b=f"import rare\n{CORRECT}", c=f"import other\n{CORRECT}")
    venv.create(tmp_path / "env", symlinks=True)
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "ours.pth").write_text("\n".join(sys.path[1:]))

    def verbose_run(*arguments):
        command = tmp_path / "env/bin/python", "-m", "mazemark", "grade", "--out", "out", "-v"
        return subprocess.run([*command, *arguments], cwd=tmp_path, capture_output=True, text=True)

    assert "3 of 3 distinct" in verbose_run("in", "--cases", cases).stderr
    write_tree(packages, {"new-1.dist-info/METADATA": "Name: new\nVersion: 1\n"})
    assert "0 of 3 distinct" in verbose_run().stderr
    write_tree(packages, {"rare.py": ""})
    run = verbose_run()
    assert "1 of 3 distinct" in run.stderr
    assert "b  0.00 → 10.00  run again" in run.stdout


def test_the_secret_seed_is_kept(tmp_path):
    submissions = cohort(tmp_path / "in", a="")

    def cases_in(out, **options):
        grade(submissions, tmp_path / out, **options)
        with open_graded(tmp_path / out) as graded:
            return graded.cases

    assert cases_in("one") == cases_in("one") != cases_in("two")
    assert cases_in("one", seed=5) == cases_in("two", seed=5)


def test_a_pool_of_processes_will_do(tmp_path, cases):
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        marks = grade(
            cohort(tmp_path / "in", a=CORRECT), tmp_path / "out", cases=cases, executor=executor
        )
    assert marks == {"a": 10}


@pytest.fixture
def long_grading(tmp_path, cases):
    """The arguments of a grading that takes seconds, and the marks that it must come to."""
    sources = {"10.00": CORRECT, "7.00": SLIPS["runs left unmerged"][1]}
    marks = {f"s{n:02}": list(sources)[n % 2] for n in range(24)}
    slowly = "import time; time.sleep(0.04)"
    cohort(
        tmp_path / "in",
        **{name: f"{sources[mark]}{slowly} # {name}" for name, mark in marks.items()},
    )
    arguments = ["-m", "mazemark", "grade", "in", "--out", "out", "--cases", "cases", "--jobs", "2"]
    return arguments, marks


def stored(out):
    """For how many submissions there are results."""
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{out}/results.sqlite?mode=ro", uri=True)) as db,
    ):
        return db.execute("SELECT count(DISTINCT files) FROM observations").fetchone()[0]
    return 0


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def marks_in(out):
    return {name: row["mark"] for name, row in marks_table(out).items()}


@pytest.mark.parametrize("blow", ["SIGKILL", "SIGINT"])
def test_a_grader_killed_midway_carries_on(tmp_path, long_grading, blow):
    arguments, marks = long_grading
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    with subprocess.Popen([sys.executable, *arguments], cwd=tmp_path, env=environment) as grader:
        wait_until(lambda: stored(tmp_path / "out") >= 4)
        grader.send_signal(signal.Signals[blow])
    assert not (tmp_path / "out/marks.csv").exists()
    wait_until(lambda: not os.listdir(tmp_path / "tmp"))  # its zygotes end, and tidy up
    with Counting(2) as executor:
        grade(tmp_path / "in", tmp_path / "out", cases=tmp_path / "cases", executor=executor)
    assert 0 < executor.runs <= len(marks) - 4
    assert marks_in(tmp_path / "out") == marks


def test_ctrl_c_does_not_wait_for_a_hanging_test(tmp_path, cases):
    cohort(tmp_path / "in", a="import time; open('started', 'w'); time.sleep(999)")
    command = [sys.executable, "-m", "mazemark", "grade", "in", "--out", "out", "--timeout", "999"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(cases)}) as grader:
        wait_until(lambda: list(cases.glob("*/work/started")))
        grader.send_signal(signal.SIGINT)
        assert grader.wait(60) == 1


def test_a_full_disk_loses_nothing(tmp_path, cases):
    noise = "import random; print(random.Random({}).randbytes(10_000).hex())"  # large results
    marks = {f"s{n:02}": "0.00" for n in range(24)}
    cohort(tmp_path / "in", **{name: noise.format(n) for n, name in enumerate(marks)})
    arguments = ["-m", "mazemark", "grade", "in", "--out", "out", "--cases", "cases"]

    def little_room():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, resource.RLIM_INFINITY))

    run = python(*arguments, cwd=tmp_path, preexec_fn=little_room)
    assert (run.returncode, "the same command carries on" in run.stderr) == (1, True), run.stderr
    assert 0 < stored(tmp_path / "out") < len(marks)
    assert python(*arguments, cwd=tmp_path).returncode == 0
    assert marks_in(tmp_path / "out") == marks


def test_a_fault_of_the_graders_is_no_zero(tmp_path, graded, monkeypatch):
    submissions = cohort(tmp_path / "in", a=CORRECT)
    with monkeypatch.context() as patch:
        patch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=0))
        row = graded(submissions, status=1)["a"]
    assert (row["mark"], row["flags"]) == ("", "not marked")
    assert "is full" in row["note"]
    assert graded(submissions)["a"]["mark"] == "10.00"


def test_a_runner_that_dies_spoils_no_other_submission(tmp_path, graded):
    submissions = cohort(tmp_path / "in", a="import os; os.kill(os.getppid(), 9)", b=CORRECT)
    table = graded(submissions, "--no-sandbox", "--jobs", 1, status=1)
    assert [row["mark"] for row in table.values()] == ["", "10.00"]


def test_a_dask_workers_death_is_survived(tmp_path, long_grading, cluster):
    arguments, marks = long_grading
    grader = cluster.start(*arguments, "--scheduler", cluster.address, cwd=tmp_path)
    wait_until(lambda: stored(tmp_path / "out") >= 4)
    cluster.workers[0].kill()
    assert stored(tmp_path / "out") < len(marks)
    assert grader.wait(120) == 0
    assert marks_in(tmp_path / "out") == marks


@pytest.mark.parametrize("lost", ["scheduler", "last worker"])
def test_a_lost_cluster_stops_the_run_and_loses_nothing(tmp_path, long_grading, cluster, lost):
    arguments, marks = long_grading
    impatient = "from mazemark._sandbox import cluster; cluster._ABSENCE_SECONDS = 4\n"
    impatient += "from mazemark._cli import main; main()"
    words = "-c", impatient, *arguments[2:], "--scheduler", cluster.address
    grader = cluster.start(*words, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: stored(tmp_path / "out") >= 2)
    for process in [cluster.scheduler] if lost == "scheduler" else cluster.workers:
        process.kill()
    error = grader.communicate(timeout=120)[1]
    assert (grader.returncode, f"the {lost} " in error.splitlines()[-1]) == (1, True), error
    assert "Traceback" not in error, error
    with Counting(2) as executor:
        grade(tmp_path / "in", tmp_path / "out", cases=tmp_path / "cases", executor=executor)
    assert 0 < executor.runs <= len(marks) - 2
    assert marks_in(tmp_path / "out") == marks


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 4", "newer mazemark"),
        ("PRAGMA application_id = 1", "not a mazemark"),
    ],
)
def test_a_foreign_database_is_left_alone(tmp_path, graded, cases, statement, message):
    graded(submissions := cohort(tmp_path / "in", a=""))
    with closing(sqlite3.connect(tmp_path / "out/results.sqlite")) as database:
        database.execute(statement)
    with pytest.raises(GraderError, match=message):
        grade(submissions, tmp_path / "out", cases=cases)
