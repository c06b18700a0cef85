"""The kit and the grader give the same verdicts, and a failure never shows two like texts."""

import pickle
import subprocess
import sys
import zipfile
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mazemark._core.differences import compared
from mazemark._core.verdicts import Fault
from mazemark.assignment import load
from submissions import mazemark, verdicts, write_tree

SCHEME = """\
version = 2
module = "quiz"
model = "model.py"
[groups.calls]
feed = "call"
cases = "public/calls.txt"
marks = 1
[groups.checked]
feed = "call"
cases = "public/checked.txt"
check = "public/checks.py:valid"
marks = 1
[groups.script]
feed = "stdin"
cases = "public/script.txt"
ignore = ["case"]
weights = [1, 1]
marks = 1
"""
# For each function: the model's body, and then others, some of them right.
BODIES = {
    "mean": ["return 0.3", "return 0.1 + 0.2", "return 0.31", "print(0.3)", "print(1); return 0.3"],
    "show": ["print(0.3)", "print(0.1 + 0.2)", "pass", "print('0.30')", "print(0.3); 1 / 0"],
    "flip": ["x.reverse()", "x[:] = x[::-1]", "return x[::-1]", "x.clear()"],
    "fail": ["raise KeyError(1)", "{}[2]", "raise LookupError(1)", "pass", "exit(1)"],
    "save": ["open('t', 'w').write('a\\n')", "open('t', 'wb').write(b'a\\r\\n')", "pass"],
    "pair": ["return 1, 2", "return [3, 0]", "return 1, 1", "pass"],
    "main": [
        "print('a\\nb')",
        "print('A\\nB')",
        "print('a\\nc')",
        "print('a\\nb'); exit(1)",
        "print('a\\nb\\nc')",
    ],
}
IN_THE_KIT = """
import pickle, sys, zipfile
sys.path.insert(0, sys.argv[1])
from mazemark._kit import checking
from mazemark._kit.checking import check, verdict_of
checking.with_steps = lambda setup, files, run, finding: finding  # which spares a run for each
kit = pickle.loads(zipfile.ZipFile(sys.argv[1]).read("kit.pickle"))
for source in eval(input()):
    examples = check(kit, {"quiz.py": source.encode()}, 9).examples.values()
    runs = {found.test: verdict_of(kit, found.test, found.observation) for found in examples}
    print([(test.case, fault.what) for test, verdict in runs.items() for fault in verdict.faults])
"""


def program(choose):
    functions = (f"def {name}(x=0):\n    {choose(bodies)}\n" for name, bodies in BODIES.items())
    return "".join(functions) + "if __name__ == '__main__': main()\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {
        "assignment.toml": SCHEME,
        "model.py": program(lambda bodies: bodies[0]),
        "public/calls.txt": "mean()\nshow()\nflip([1, 2])\nfail()\nsave()",
        "public/checked.txt": "pair()",
        "public/script.txt": "",
        "public/checks.py": "def valid(case, answer, expected): return sum(answer) == 3",
    }
    folder = write_tree(tmp_path_factory.mktemp("comparer"), files)
    mazemark("kit", "--scheme", folder, "--out", folder / "check.pyz")
    return folder


def test_the_kit_and_the_grader_give_the_same_verdicts(folder, python_3_9):
    random, assignment = Random(1), load(folder)
    tests, sources = (
        assignment.marking_tests({}, print),
        [program(random.choice) for _ in range(25)],
    )
    command = python_3_9, "-I", "-c", IN_THE_KIT, folder / "check.pyz"
    printed = subprocess.check_output(command, input=repr(sources), text=True).splitlines()
    for source, line in zip(sources, printed, strict=True):
        judged = zip(tests, verdicts(assignment, tests, {"quiz.py": source}), strict=True)
        faults = [(test.case, fault.what) for test, verdict in judged for fault in verdict.faults]
        assert sorted(eval(line)) == sorted(faults), source
    assert len(set(printed)) > 20


def test_a_kit_carries_only_a_public_checker(folder, tmp_path):
    files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}
    files["assignment.toml"] = SCHEME.replace("public/checks", "checks")
    secret = write_tree(tmp_path, files | {"checks.py": files["public/checks.py"]})
    run = mazemark("kit", "--scheme", secret, "--out", tmp_path / "check.pyz")
    assert "`checked` is marked, but not checked here" in run.stderr
    with zipfile.ZipFile(tmp_path / "check.pyz") as kit:
        assert pickle.loads(kit.read("kit.pickle")).checkers == {}
    command = sys.executable, tmp_path / "check.pyz", tmp_path / "model.py"
    assert subprocess.check_output(command, text=True).startswith("No fault found in 6 tests.")


def test_a_kit_has_no_file_name_from_a_secret_case(tmp_path):
    scheme = (
        'version = 2\nmodule = "quiz"\nmodel = "model.py"\n[groups.g]\nmarks = 1\nfeed = "stdin"'
    )
    files = {"assignment.toml": scheme, "model.py": "open(input(), 'w').write('hello')"}
    write_tree(tmp_path, files | {"cases/a.txt": "zanzibar", "cases/public/b.txt": "lisbon"})
    mazemark("kit", "--scheme", tmp_path, "--out", tmp_path / "check.pyz")
    with zipfile.ZipFile(tmp_path / "check.pyz") as kit:
        content = kit.read("kit.pickle")
    assert b"lisbon" in content
    assert b"zanzibar" not in content


ENDINGS = st.lists(st.sampled_from([*"a \n\r\t·\xa0é", "\\t", "e\u0301"]), max_size=2).map("".join)


@given(st.sampled_from(["", "x" * 500, "x\n" * 4000]), ENDINGS, ENDINGS)
def test_texts_that_differ_never_look_the_same(start, one, other):
    sides = compared(Fault("", start + one, start + other)) or ([], [])
    expected, observed = ([line.text for line in side] for side in sides)
    assert (expected == observed) == (one == other)
