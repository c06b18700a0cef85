"""Many trials in one process: each must go as in its own, or else be left to a fork."""

from dataclasses import replace
from itertools import islice
from types import SimpleNamespace

import pytest

from maze.families import every_maze
from mazemark._core import streaks
from mazemark._core.forecasts import Forecaster
from mazemark._core.runs import Command, Observation, Trial
from mazemark._grading.hunting import hunt
from mazemark._hunt import search
from mazemark._hunt.probing import Prober
from mazemark._sandbox import runners
from mazemark.assignment import load
from slips import SLIPS
from submissions import CORRECT, changed

MAZES = load("maze")
ANALYSE = "    def analyse(self):\n"
TEXTS = ["00\n00\n", "04\n00\n", "32\n10\n", "11110\n32310\n11000\n"]
DRAWING = (("case_0.tex", 1 << 20),)
TRIALS = [
    Trial(group, text, reads=DRAWING) for text in TEXTS for group in ("report", "drawing", "errors")
]


def at_analyse(line):
    return changed(ANALYSE, f"{ANALYSE}        {line}\n")


def both_ways(files, trials=TRIALS, **commands):
    setup = MAZES.setup(confined=True)
    setup = replace(setup, commands=setup.commands | commands)
    with runners.hosted(setup, {name: text.encode() for name, text in files.items()}) as run:
        streak = streaks.run_streak(setup, run, trials, 1)
        return streak, [run(trial, 1) for trial in trials[: len(streak.observations)]]


UNCLOSED = changed(
    'with open(os.path.splitext(self.filename)[0] + ".tex", "w") as file:',
    'self.file = file = open("case_0.tex", "w")\n        if True:',
)
ALIKE = {
    "right": {"maze.py": CORRECT},
    "state in a global": {"maze.py": "seen = []\n" + at_analyse("print(seen); seen.append(1)")},
    "state in a second file": {
        "maze.py": "import notes\n" + at_analyse("print(notes.seen); notes.seen.append(1)"),
        "notes.py": "seen = []",
    },
    "state in a file": {
        "maze.py": at_analyse("print(open('log', 'a').tell()); print(1, file=open('log', 'a'))")
    },
    "a file left open": {"maze.py": UNCLOSED},
    "a built-in replaced": {"maze.py": at_analyse("import builtins; builtins.len = None")},
    "a lower recursion limit": {
        "maze.py": "import sys\n"
        + at_analyse("print(sys.getrecursionlimit()); sys.setrecursionlimit(99)")
    },
    "logging": {"maze.py": "import logging\n" + at_analyse("logging.debug(1)")},
    "exit": {"maze.py": at_analyse("print(1); exit(3)")},
    "writing to the descriptor": {"maze.py": at_analyse("os.write(1, b'\\xff\\n')")},
    "too much output": {"maze.py": at_analyse("print('x' * 30_000)")},
    "a syntax error": {"maze.py": "def f(:"},
}


@pytest.mark.parametrize("name", ALIKE)
def test_a_streak_sees_what_forks_see(name):
    streak, forked = both_ways(ALIKE[name])
    assert (streak.observations, streak.stuck_at) == (forked, None)
    assert len(forked) == len(TRIALS)


@pytest.mark.parametrize(
    ("source", "command"),
    [
        ("print(input())", Command("", feed="stdin", script=("maze.py",), collects=True)),
        ("print(open(0).read())", Command("", feed="stdin", script=("maze.py",))),
        ("open('out', 'w').write(input()); exit()", Command("pass", feed="stdin", collects=True)),
        ("def f(x, a=[]): print(x); return a", Command("", ".v", "call", is_silent=True)),
    ],
)
def test_so_it_does_with_each_feed(source, command):
    # Each is what a call is fed, which will do as standard input too.
    texts = (repr((("f",), "", [(f"f({number})", "eval")])) for number in range(3))
    trials = [Trial("own", f"{text}\n# and more\n") for text in texts]
    streak, forked = both_ways({"maze.py": source}, trials, own=command)
    assert (streak.observations, len(forked)) == (forked, 3)


@pytest.mark.parametrize(
    "line",
    [
        "while True: pass",
        "os._exit(0)",
        "os.mkdir('folder')",
        "os.chdir('..')",
        "import atexit; atexit.register(print, 'late')",
        "import threading; threading.Timer(0.2, print).start()",
        "import sys, io; sys.stdout = io.StringIO()",
    ],
)
def test_what_cannot_be_undone_is_left_to_a_fork(line):
    source = at_analyse(f"if self.gates == 0: exec({line!r})")
    streak, forked = both_ways({"maze.py": source})
    assert streak.stuck_at == TRIALS.index(Trial("report", "32\n10\n", reads=DRAWING))
    assert streak.observations == forked


def test_a_streak_that_changes_the_submission_counts_for_nothing():
    files = {"maze.py": at_analyse("open('data', 'a').write('x')"), "data": ""}
    assert both_ways(files)[0].observations == []


def hunted(source, count=120):
    """The findings, and the trials that had a process of their own."""
    alone = []
    with runners.hosted(MAZES.setup(confined=True), {"maze.py": source.encode()}) as run:

        def counting(trial, seconds, *, fresh=False):
            alone.extend([] if trial.own else [trial])
            return run(trial, seconds, fresh=fresh)

        found = hunt(MAZES, counting, seed=1, count=count, seconds=None, spare_runs=[])
    return [(each.fault, each.text) for each in found.findings], alone


@pytest.mark.parametrize("name", ["a fork taken for a path", "one gate in the plural"])
def test_streaks_change_no_finding(name, monkeypatch):
    findings, alone = hunted(SLIPS[name][1])
    monkeypatch.setattr(streaks, "ARE_POSSIBLE", False)
    by_forks, all_alone = hunted(SLIPS[name][1])
    assert findings == by_forks != []
    assert len(alone) < len(all_alone) / 4


def test_state_in_a_library_gives_no_false_finding():
    findings, alone = hunted(at_analyse("assert not hasattr(os, 'used'); os.used = True"))
    assert findings == []
    assert len(alone) > 240


def test_a_fault_that_a_streak_hides_is_found_by_the_sample():
    hidden = "is_first = not hasattr(os, 'used'); os.used = True"
    source = at_analyse(f"{hidden}; self.gates += is_first and self.gates < 4")
    assert [fault.what for fault, _ in hunted(source)[0]] == ["report: gates"]


def test_a_streak_is_confined_and_is_sent_no_answer():
    sent = []
    setup = MAZES.setup(confined=True)
    with runners.hosted(setup, {"maze.py": b"import maze._core"}) as run:

        def spy(trial, seconds, *, fresh=False):
            sent.append(repr(trial))
            return run(trial, seconds, fresh=fresh)

        streaks.run_streak(setup, spy, TRIALS, 1)
    assert "The maze has" not in sent[0]
    streak, _ = both_ways({"maze.py": f"open({__file__!r})"})
    assert {seen.raised.name for seen in streak.observations} == {"PermissionError"}


def test_a_hunt_comes_to_every_small_maze_and_to_each_large_family():
    texts = set(islice(search.inputs(MAZES, 0, None), 1_200 + 4_096))
    assert all(texts >= set(every_maze(w, h)) for w in (2, 3) for h in (2, 3))
    assert sum(len(text) == 32 * 41 for text in texts) >= 6


def test_past_its_deadline_a_hunt_forks_for_no_test_that_lacks_a_forecast(monkeypatch):
    """Even if one core has got far ahead of another."""
    clock, forks = [0], []
    monkeypatch.setattr(search, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    def only_the_reports(self, tests, sizes, deadline):
        clock[0] = 9
        return (Observation("exit", t.expected) if t.group == "report" else None for t in tests)

    monkeypatch.setattr(Forecaster, "forecasts", only_the_reports)
    prober = Prober(MAZES, [lambda *trial: forks.append(trial)], "")
    assert (search.search(prober, 0, 100, 1, 99), forks) == (([], 1), [])
