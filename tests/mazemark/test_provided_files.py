"""Provided files: students see only those that a kit has, and none is the model."""

import json
import pickle
import shutil
import zipfile
from pathlib import Path

import pytest

from mazemark import grade
from mazemark._core.streaks import run_streak
from mazemark._core.unconfined import UnconfinedRunner
from mazemark._grading.opening import open_graded
from mazemark._sandbox import runners
from submissions import Counting, mazemark, write_tree

SCHEME = """\
version = 2
module = "solution"
model = "model.py"
provided = ["data"]
[groups.calls]
feed = "call"
marks = 3
"""
MODEL = "def size(name, n=0):\n    return len(open(name).read()) + n\n"
FOLDER = {
    "assignment.toml": SCHEME,
    "model.py": MODEL,
    "data/open.txt": "PLAIN",
    "data/shut.txt": "HUSH-HUSH",
    "data/x1.txt": "HUSH",
    "cases/public/a.txt": "size('data/open.txt')",
    "cases/secret.txt": "size('data/shut.txt')\nsize(f'data/x{1}.txt')",
}
GENERATOR = "def generate(random, size):\n    return f\"size('data/open.txt', {size + 1})\""
HUNTED = FOLDER | {
    "assignment.toml": 'generator = "generate.py"\n' + SCHEME,
    "generate.py": GENERATOR,
}
EVERYTHING = "' '.join(open(name).read() for name in sorted(__import__('glob').glob('data/*')))"
SPIES = {
    "returns": f"def size(name, n=0):\n    return {EVERYTHING}",
    "hunted": f"{MODEL[:-1]} if not n else {EVERYTHING}",
    "at_import": f"raise ValueError({EVERYTHING})",
}


def with_keys(keys, files=FOLDER):
    return files | {"assignment.toml": f"{keys}\n{files['assignment.toml']}"}


def pages(out):
    mazemark("report", out)
    return {path.stem: path.read_text() for path in (out / "report/students").iterdir()}


def kit(place, files, status=0):
    scheme, out = write_tree(place / "quiz", files), place / "check.pyz"
    kit.run = mazemark("kit", "--scheme", scheme, "--out", out, status=status)
    if not status:
        with zipfile.ZipFile(out) as archive:
            return pickle.loads(archive.read("kit.pickle"))
    return None


@pytest.mark.parametrize("way", ["--no-fresh", "--fresh", "--no-sandbox"])
def test_public_and_hunted_tests_have_only_a_kits_files(tmp_path, mark, monkeypatch, way):
    if way == "--no-sandbox":
        monkeypatch.setattr(runners, "_new_runner", UnconfinedRunner)
        runners.stop()
    marks = mark(HUNTED, "--hunt", way, right=MODEL, **SPIES)
    assert (marks["right"], marks["hunted"]) == ("3.00", "3.00 known bug")
    shown = pages(tmp_path / "out")
    assert all("PLAIN" in shown[name] and "HUSH" not in shown[name] for name in SPIES)
    assert list(kit(tmp_path, HUNTED).provided) == ["data/open.txt"]


def test_a_streak_has_only_those_files_too(tmp_path, mark):
    mark(HUNTED, a=SPIES["returns"])
    with open_graded(tmp_path / "out") as graded:
        files = graded.assignment.as_run(graded.files(graded.rows[0]))
    with runners.hosted(graded.setup, files) as run:
        [seen] = run_streak(graded.setup, run, [graded.tests[0].trial], 30).observations
    assert seen.value == "PLAIN"


def test_explain_and_the_rescue_give_each_test_its_files(tmp_path, mark):
    mark(FOLDER, spy=SPIES["returns"], slip=MODEL.replace("):", ")"))
    out = tmp_path / "out"
    assert "HUSH" not in mazemark("explain", out, "spy", "public/a").stdout
    assert "HUSH" in mazemark("explain", out, "spy", "secret#1").stdout
    assert "3.00" in mazemark("rescue", out).stdout


def test_a_case_that_becomes_public_is_run_again_without_them(tmp_path, mark):
    both = {"cases/secret.txt": "size('data/shut.txt')\nsize('data/open.txt', 1)"}
    mark(FOLDER | both, spy=SPIES["returns"])
    mark(FOLDER | both | {"cases/public/a.txt": "size('data/open.txt', 1)"})
    assert "HUSH" not in pages(tmp_path / "out")["spy"]


def test_stored_marks_need_neither_a_run_nor_the_generator(tmp_path, mark):
    calls = tmp_path / "calls"
    counted = GENERATOR.replace("    return", f"    open({str(calls)!r}, 'w').close()\n    return")
    mark(HUNTED | {"generate.py": counted}, a=MODEL)
    calls.unlink()
    with open_graded(tmp_path / "out") as graded:
        assert graded.rows[0].mark == 3
    with Counting(1) as executor:
        assert grade(out=tmp_path / "out", executor=executor) == {"a": 3}
    assert (executor.runs, calls.exists()) == (0, False)


def test_a_file_that_the_generator_names_is_open(tmp_path):
    generator = GENERATOR.replace("open.txt", "x{size % 2}.txt")
    files = HUNTED | {"generate.py": generator, "data/x0.txt": ""}
    assert list(kit(tmp_path, files).provided) == ["data/open.txt", "data/x0.txt", "data/x1.txt"]


def test_secret_code_is_withheld_but_not_a_students_own_of_that_name(tmp_path, mark):
    files = with_keys('if_imported = ["extra.py"]') | {
        "extra.py": "N = 7  # HUSH",
        "cases/secret.txt": "size('data/shut.txt', len('extra'))",
    }
    spy = "def size(name, n=0):\n    return open('extra.py').read()\n    import extra"
    own = {"own/solution": f"import extra\n{MODEL}", "own/extra": "N = 7"}
    assert mark(files, **{"spy/solution": spy}, **own) == {"own": "3.00", "spy": "0.00"}
    assert "HUSH" not in pages(tmp_path / "out")["spy"]


NEEDS = {
    "on the public case public/a#1": {"cases/public/a.txt": "size(f'data/x{1}.txt')"},
    "at import": {"model.py": f"open(f'data/x{{1}}.txt')\n{MODEL}"},
}


@pytest.mark.parametrize("where", NEEDS)
def test_a_model_that_needs_a_withheld_file_stops_until_it_is_handed_out(tmp_path, mark, where):
    files = FOLDER | NEEDS[where] | {"data/z.txt": ""}
    mark(files, status=1, a=MODEL)
    kit(tmp_path, files, status=1)
    for run in mark.run, kit.run:
        assert f"needs the provided file data/x1.txt {where}" in run.stderr
        assert "`handed_out`" in run.stderr
    settled = with_keys('handed_out = "data/x*"', files)
    assert mark(settled) == {"a": "3.00"}
    assert {"data/x1.txt"} == {"data/x1.txt", "data/shut.txt"} & {*kit(tmp_path, settled).provided}


def test_a_public_answer_cannot_hold_a_withheld_file(mark):
    mark(FOLDER | {"model.py": SPIES["returns"]}, status=1, a=MODEL)
    assert "needs the provided file data/x1.txt on the public case" in mark.run.stderr


def test_a_generator_whose_cases_need_a_withheld_file_is_told_so(mark):
    generator = "def generate(random, size):\n    return f\"size('data/x' + '1.txt', {size})\""
    mark(HUNTED | {"generate.py": generator}, status=1, a=MODEL)
    assert "Only secret tests have data/x1.txt. If students may see it" in mark.run.stderr


def test_only_provided_files_can_be_handed_out(mark):
    mark(with_keys('handed_out = ["cases"]'), status=1, a=MODEL)
    assert "`handed_out`: cases is in neither" in mark.run.stderr


def test_with_no_model_a_file_that_no_case_names_is_a_doubt_only_for_public_cases(mark):
    files = {name: FOLDER[name] for name in FOLDER if "public" not in name and name != "model.py"}
    files["assignment.toml"] = SCHEME.replace('model = "model.py"\n', "")
    files["cases/secret.out"] = "9\n4"
    assert mark(files, a=f"open('data/x1.txt')\n{MODEL}") == {"a": "3.00"}
    mark({"cases/public/a.txt": "size('data/open.txt')", "cases/public/a.out": "5"}, status=1)
    assert "no case names the provided file data/x1.txt" in mark.run.stderr


COPIES = {
    "the same": MODEL,
    "line ends": "\ufeff" + MODEL.replace("\n", "\r\n"),
    "comments": '"""Start here."""\n# TODO\n' + MODEL.replace(":\n", ":  # so\n    'Count.'\n"),
    "spacing": "\n\n" + MODEL.replace("    ", "\t").replace(" + ", "+").replace("n=0", "n = 0"),
}


@pytest.mark.parametrize(
    ("key", "name", "copy"),
    [("if_imported", "starter.py", copy) for copy in COPIES]
    + [("provided", "old.bak", "the same")],
)
def test_a_copy_of_the_model_is_refused(tmp_path, mark, key, name, copy):
    scheme = SCHEME.replace('provided = ["data"]', f"{key} = [{json.dumps(name)}]")
    files = FOLDER | {"assignment.toml": scheme, name: COPIES[copy]}
    mark(files, status=1, a=MODEL)
    kit(tmp_path, files, status=1)
    for run in mark.run, kit.run:
        assert f"{name} to every submission, and it is a copy of the model model.py" in run.stderr
    assert not (tmp_path / "check.pyz").exists()


def test_helpers_starters_and_empty_files_are_no_copies(tmp_path, mark):
    helper, solution = "def twice(n):\n    return 2 * n", "from lib.two import *\ndef f(n):\n    "
    files = {
        "assignment.toml": SCHEME.replace("model.py", "model").replace('"data"', '"lib", "s.py"'),
        "model/solution.py": solution + "return twice(n)",
        "s.py": solution + "return n",
        **{f"{top}lib/two.py": helper for top in ("", "model/")},
        **{f"{top}lib/__init__.py": "" for top in ("", "model/")},
        "cases/public/a.txt": "f(2)",
    }
    assert mark(files, a=files["model/solution.py"]) == {"a": "3.00"}
    assert "lib/two.py" in kit(tmp_path, files).provided


def test_an_earlier_releases_runs_are_not_shown_if_they_had_a_secret_file(tmp_path):
    out = shutil.copytree(Path(__file__).parent / "stored" / "secret-files-2", tmp_path / "out")
    for command in ("report", out), ("export", out, "--to", "ed", "--out", tmp_path / "sent"):
        assert "first run `mazemark grade" in mazemark(*command, status=1).stderr
    assert grade(out=out) == {"ada": 2, "bo": 0}
    assert "HUSH" not in pages(out)["bo"]


def test_a_call_may_import_a_file_that_is_provided_if_imported(mark):
    files = {
        "assignment.toml": SCHEME.replace('provided = ["data"]', 'if_imported = ["sample.py"]'),
        "model.py": "def twice(n): return 2 * n",
        "sample.py": "N = 4",
        "cases/a.txt": "import sample; twice(sample.N)",
    }
    assert mark(files, ada=files["model.py"]) == {"ada": "3.00"}


@pytest.mark.parametrize(
    ("public", "secret"),
    [
        ("data/sample-sales.csv", "data/sales.csv"),
        ("data/sales.csv.old", "data/sales.csv"),
        ("data/sample/one.py", "data/marking/one.py"),
    ],
)
def test_a_public_files_name_does_not_open_a_secret_one_that_is_like_it(tmp_path, public, secret):
    files = {"assignment.toml": SCHEME, "model.py": MODEL, public: "# PLAIN", secret: "# HUSH"}
    files |= {"cases/public/a.txt": f"size({public!r})", "cases/b.txt": f"size({secret!r})"}
    kit(tmp_path, files)
    assert f"Provided in the kit: {public}\n" in kit.run.stdout


ANSWERS = {
    "assignment.toml": SCHEME.replace('"data"', '"answers.csv"'),
    "model.py": "def f(n): return n\ndef g(): return open('answers.csv').read()",
    "answers.csv": "HUSH",
    "cases/secret.txt": "f(1)\ng()",
    "cases/public/a.txt": "f(2)",
}
READER = "def f(n): return open('answers.csv').read()"
THROUGH_A_HELPER = {
    "assignment.toml": SCHEME.replace('"data"', '"answers.csv", "reading.py"'),
    "model.py": "from reading import read\ndef f(n): return n\ndef g(): return read()",
    "reading.py": "def read(): return open('answers.csv').read()",
}


@pytest.mark.parametrize("more", [{}, THROUGH_A_HELPER], ids=["model", "helper"])
def test_a_file_that_only_secret_cases_make_the_model_read_must_be_settled(tmp_path, mark, more):
    files = ANSWERS | more
    mark(files, status=1, right=files["model.py"], spy=READER)
    kit(tmp_path, files, status=1)
    for run in mark.run, kit.run:
        assert all(word in run.stderr for word in ("answers.csv", "`handed_out`", "`secret_files`"))
    secret = with_keys('secret_files = "answers.csv"', files)
    assert mark(secret, "--hunt")["right"] == "3.00"
    assert "HUSH" not in pages(tmp_path / "out")["spy"]
    assert "answers.csv" not in kit(tmp_path, secret).provided
    assert "answers.csv" in kit(tmp_path, with_keys('handed_out = "answers.csv"', files)).provided


def test_a_file_that_a_public_case_makes_the_model_read_is_open(tmp_path, mark):
    files = ANSWERS | {"cases/public/a.txt": "len(g())"}
    assert mark(files, a=files["model.py"]) == {"a": "3.00"}
    assert list(kit(tmp_path, files).provided) == ["answers.csv"]
    mark(with_keys('secret_files = "answers.csv"', files), status=1)
    assert "but `secret_files` lists it" in mark.run.stderr


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('secret_files = "absent"', "`secret_files`: absent is in neither"),
        ('secret_files = "data/open.txt"', "`secret_files` lists data/open.txt, but"),
        ('secret_files = "data/x*"\nhanded_out = "data/x1.txt"', "lists data/x1.txt, but"),
    ],
)
def test_mistakes_in_the_secret_files(mark, keys, cause):
    mark(with_keys(keys), status=1, a=MODEL)
    assert cause in mark.run.stderr


@pytest.mark.parametrize("has_model", [False, True])
def test_with_only_secret_tests_no_file_shows_at_import(tmp_path, mark, has_model):
    files = with_keys("derive_inputs = false", ANSWERS)
    del files["cases/public/a.txt"]
    if not has_model:
        files["assignment.toml"] = files["assignment.toml"].replace('model = "model.py"\n', "")
        files["cases/secret.out"] = "1\n'HUSH'"
    marks = mark(
        files,
        eager="TEXT = open('./answers.csv').read()\nf = lambda n: n\ng = lambda: TEXT",
        spy="raise ValueError(open('answers.csv').read())",
        lost="open('absent.csv')",
    )
    assert marks["eager"] == "3.00"
    shown = pages(tmp_path / "out")
    assert "HUSH" not in shown["spy"]
    assert "absent.csv" in shown["lost"]
