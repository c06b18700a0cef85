"""A gradebook runs no code unasked, and shows its secrets only to its owner."""

import json
import os
import shutil
import sqlite3
import stat
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from mazemark._assignment import loading
from processes import python
from submissions import mazemark, write_tree, zipped

SCHEME = (
    'version = 2\nmodule = "quiz"\nmodel = "model.py"\n{}\n[groups.g]\nmarks = 1\nfeed = "call"\n{}'
)
TELL = "import pathlib; pathlib.Path('ran').touch()\n"
CODE = {
    "hooks": (
        ('assignment = "code.py"', ""),
        "from mazemark.assignment import Assignment\nclass Own(Assignment): pass",
    ),
    "checker": (
        ("", 'check = "code.py:ok"'),
        "def ok(case, expected, got): return expected == got",
    ),
    "generator": (('generator = "code.py"', ""), "def generate(rng, size): return f'f({size})'"),
}
READERS = [
    ("report", "marks"),
    ("export", "marks", "--to", "ed", "--out", "sent"),
    ("similar", "marks", "--out", "pairs"),
]
RUNNERS = [
    ("grade", "--out", "marks", "--rerun"),
    ("explain", "marks", "bo"),
    ("rescue", "marks"),
    ("suite", "--from", "marks", "--out", "suite"),
    ("export", "marks", "--to", "autograder", "--out", "a.zip"),
]


@pytest.fixture
def become(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda user: monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "homes" / user))


def mark(keys=("", ""), code="", *options, bo="def f(n): return 0"):
    quiz = {"assignment.toml": SCHEME.format(*keys), "model.py": "def f(n): return n"}
    write_tree("quiz", quiz | {"code.py": TELL + code, "cases/a.txt": "f(1)"})
    write_tree("in", {"ann.py": "def f(n): return n", "bo.py": bo})
    mazemark("grade", "in", "--out", "marks", "--scheme", "quiz", *options)


@pytest.mark.parametrize("kind", CODE)
def test_someone_elses_code_runs_only_once_it_is_trusted(become, kind, monkeypatch):
    become("author")
    mark(*CODE[kind])
    mazemark("explain", "marks", "bo")
    Path("ran").unlink()
    monkeypatch.setattr("mazemark._assignment.loading._run", loading._run.__wrapped__)
    become("reader")
    for command in RUNNERS + READERS * (kind != "generator"):
        assert "code.py. If you trust" in mazemark(*command, status=1).stderr
    for command in [("history", "marks"), *READERS * (kind == "generator")]:
        mazemark(*command)
    assert not Path("ran").exists()

    mazemark("report", "marks", "--trust")
    mazemark("grade", "--out", "marks", "--rerun")
    become("author")
    mark(CODE[kind][0], CODE[kind][1] + "\n# changed")
    become("reader")
    mazemark("explain", "marks", "bo", status=1)


def test_trust_outlives_the_process(become):
    become("author")
    mark(*CODE["hooks"])
    become("reader")
    runs = [
        python("-m", "mazemark", "report", "marks", *flag, check=False)
        for flag in ([], ["--trust"], [])
    ]
    assert [run.returncode for run in runs] == [1, 0, 0]


def test_migrating_runs_no_code_before_it_is_trusted(become):
    become("reader")
    shutil.copytree(Path(__file__).parent / "stored" / "results-2-own-class", "marks")
    assert "add --trust" in mazemark("history", "marks", status=1).stderr
    mazemark("history", "marks", "--trust")


def test_no_sandbox_is_not_inherited_from_a_gradebook(become, tmp_path):
    become("author")
    escape = tmp_path / "escaped"
    mark(("", ""), "", "--no-sandbox", bo=f"def f(n): open({str(escape)!r}, 'w')")
    escape.unlink()
    mazemark("explain", "marks", "bo")
    become("reader")
    mazemark("report", "marks", "--trust")
    for command in ("grade", "--out", "marks", "--rerun"), ("rescue", "marks"):
        assert "was marked with --no-sandbox" in mazemark(*command, status=1).stderr
    assert not escape.exists()
    mazemark("explain", "marks", "bo", "--no-sandbox")
    escape.unlink()
    mazemark("grade", "--out", "marks", "--sandbox")
    assert not escape.exists()


def test_a_stored_file_cannot_be_written_outside_its_test(become, tmp_path):
    become("author")
    mark()
    with closing(sqlite3.connect("marks/results.sqlite")) as database, database:
        [(key,)] = database.execute("SELECT files FROM submissions WHERE id = 'bo'")
        [(packed,)] = database.execute("SELECT content FROM contents WHERE id = ?", [key])
        files = json.loads(zlib.decompress(packed))
        forged = json.dumps(files | {str(tmp_path / "planted"): files["quiz.py"]})
        row = zlib.compress(forged.encode()), key
        database.execute("UPDATE contents SET content = ? WHERE id = ?", row)
    assert "outside its folder" in mazemark("explain", "marks", "bo", status=1).stderr
    assert not Path("planted").exists()


@pytest.mark.parametrize(
    ("folder", "file"), [(0o755, 0o600), (0o2770, 0o660), (0o2750, 0o640), (0o1777, 0o600)]
)
def test_the_secrets_are_for_their_owner_or_a_shared_folders_group(become, folder, file):
    become("author")
    os.mkdir("marks")
    os.chmod("marks", folder)
    mark()
    write_tree("marks", {"a.zip": zipped({"packages/mazemark/__init__.py": ""})})
    mazemark("export", "marks", "--to", "autograder", "--out", "marks/a.zip")
    names = "results.sqlite", "results.backup.sqlite", "a.zip"
    assert {stat.S_IMODE(os.stat(f"marks/{name}").st_mode) for name in names} == {file}


def test_an_earlier_releases_gradebook_becomes_private(become):
    become("author")
    shutil.copytree(Path(__file__).parent / "stored" / "results-1", "marks")
    os.chmod("marks", 0o755)
    os.chmod("marks/results.sqlite", 0o644)
    mazemark("grade", "--out", "marks")
    assert stat.S_IMODE(os.stat("marks/results.sqlite").st_mode) == 0o600
