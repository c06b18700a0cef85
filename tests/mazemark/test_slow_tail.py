"""Slow submissions are put off, and that changes no mark."""

import re
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from mazemark import grade
from mazemark._core.runs import Limits
from mazemark._sandbox import jobs
from mazemark._sandbox.time_limits import Schedule
from submissions import CORRECT, cohort, marks_table, mazemark, scheme_text, write_tree


def in_order(costs, in_full):
    """The rule, read literally. A test costs 0, 2 or 9, and the limits are 1 and 5."""
    results = []
    for cost in costs:
        is_short = not in_full and "ttt" in "".join(results)
        results.append(("c" if cost > 1 else "s") if is_short else ("t" if cost > 5 else "f"))
    return results


@pytest.mark.parametrize("may_speculate", [False, True])
def test_any_order_of_running_gives_the_results_of_the_tests_order(may_speculate):
    rng = Random(1)
    for _ in range(2_000):
        costs, in_full = rng.choices([0, 2, 9, 9], k=rng.randint(1, 14)), rng.random() < 0.2
        schedule = Schedule(len(costs), Limits(seconds=5, short_seconds=1), in_full=in_full)
        workers, running, runs = rng.randint(1, 8), [], 0
        while not schedule.is_done:
            while len(running) < workers and (test := schedule.take(may_speculate=may_speculate)):
                running.append(test)
            test = running.pop(rng.randrange(len(running)))
            timed_out = costs[test.number] > (1 if test.is_short else 5)
            result = ("sc" if test.is_short else "ft")[timed_out]
            schedule.record(test, result, ending="time" if timed_out else "exit")
            runs += 1
        assert schedule.results == in_order(costs, in_full)
        assert may_speculate or runs == len(costs)


def test_a_proved_loop_neither_adds_to_a_row_of_time_outs_nor_ends_it():
    schedule, shortened = Schedule(7, Limits(), in_full=False), []
    for ending in "time", "loop", "loop", "time", "loop", "time", "exit":
        shortened.append((test := schedule.take()).is_short)
        schedule.record(test, None, ending=ending)
    assert shortened == [False] * 6 + [True]


SCHEME = re.sub(
    r"(?s)\[groups.errors\].*(\[groups.report\].*)marks = 6.*",
    "\\1marks = 8\n[limits]\nseconds = 0.5\nshort_seconds = 0.1\n",
    scheme_text("maze"),
)
SLEEP = "import time\ntime.sleep({}[len(open('case_0.txt').read().split())])\n"


def slow(*seconds):
    """On the cases of 2, 3, 4 and more rows."""
    return SLEEP.format([0, 0, *seconds]) + CORRECT


@pytest.fixture
def options(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(jobs, "_QUICK_TEST_SECONDS", 9)
    cases = {f"case_{rows}.txt": "00\n" * rows for rows in range(2, 10)}
    return {
        "cases": write_tree(tmp_path / "cases", cases),
        "scheme": write_tree(tmp_path, {"scheme.toml": SCHEME}) / "scheme.toml",
    }


@pytest.mark.parametrize("workers", [1, 6, None])
def test_the_quick_marks_come_first_and_the_slow_ones_are_right(tmp_path, options, workers):
    submissions = cohort(
        tmp_path / "in",
        a=slow(0, 9, 9, 9, 0.35, 0, 0.35, 0),
        b=slow(9, 9, 0.35, 9, 9, 0.35, 0, 0),
        quick=CORRECT,
    )
    out, tables = tmp_path / "out", []

    def look(done, total):
        tables.append((out / "marks.csv").exists() and marks_table(out))

    with ThreadPoolExecutor(2) as pool:
        executor = None if workers else pool
        marks = grade(submissions, out, jobs=workers, executor=executor, progress=look, **options)
    early = next(filter(None, tables))
    assert [(row["mark"], row["flags"]) for row in early.values()] == [
        ("", "pending"),
        ("", "pending"),
        ("8.00", ""),
    ]
    assert marks == {"a": 3, "b": 4, "quick": 8}
    flags = [row["flags"] for row in marks_table(out).values()]
    assert flags == ["provisional; time-out", "time-out", ""]
    assert "pending" not in mazemark("history", out).stdout


def test_an_interrupted_tail_is_taken_up_whole(tmp_path, options):
    submissions = cohort(tmp_path / "in", a=slow(0.35, *[0] * 7), b=slow(9, 9, 9, 0.35, 0, 0, 0, 0))

    def interrupt(done, total):
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade(submissions, tmp_path / "out", progress=interrupt, jobs=3, **options)
    assert grade(out=tmp_path / "out") == {"a": 8, "b": 4}


def test_so_is_an_interrupted_rerun(tmp_path, options):
    submissions, out = cohort(tmp_path / "in", a=slow(9, 9, 9, 0.35, 0, 0, 0, 0)), tmp_path / "out"
    assert grade(submissions, out, **options) == {"a": 4}

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade(out=out, rerun=True, progress=interrupt)
    assert grade(out=out) == {"a": 5}


def test_early_marks_that_cannot_be_written_stop_nothing(tmp_path, options):
    out, warnings = tmp_path / "out", []

    def lock_until_warned(done, total):
        if done == 0:
            (out / "marks.csv").mkdir()

    def warn(text):
        warnings.append(text)
        (out / "marks.csv").rmdir()

    submissions = cohort(tmp_path / "in", a=slow(0.35, *[0] * 7))
    assert grade(submissions, out, progress=lock_until_warned, warn=warn, **options) == {"a": 8}
    assert ["the marks so far" in text for text in warnings] == [True]


def test_progress_is_logged_where_there_is_no_terminal(tmp_path, graded, monkeypatch):
    monkeypatch.setattr("mazemark._grading.progress._PERIOD_SECONDS", 0)
    graded(cohort(tmp_path / "in", a=CORRECT))
    assert "Marking: 0 of 1, after " in graded.run.stderr
    assert "Marking: 0 of 1, after " in (tmp_path / "out/mazemark.log").read_text()
