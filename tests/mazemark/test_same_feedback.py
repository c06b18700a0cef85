"""The kit says what `check` does."""

import re
import subprocess
import sys
import zipfile

import pytest

from mazemark._core.differences import STEPS_TITLE
from mazemark.assignment import load
from notebooks import notebook
from submissions import CORRECT, changed, mazemark, write_tree

MODEL = """\
class Stack:
    def __init__(self, items):
        self.items = items

    def size(self):
        return len(self.items)


def show(n):
    print("The square is", n * n)
    unsaid = "Only the model has this sentence"
"""
ASSIGNMENT = {
    "assignment.toml": """\
version = 2
module = "work"
model = "model.py"
derive_inputs = false
limits = {seconds = 0.2, short_seconds = 0.2}
groups.calls = {feed = "call", marks = 2}
""",
    "model.py": MODEL,
    "cases/public/a.txt": "Stack([4, 5]).size()\nshow(3)",
}
UNFINISHED = "does not finish, even on a small input"
PROGRAMS = {
    "misspelt name: “sise” for “size”": changed("size", "sise", MODEL),
    "wrong wording: “sqare” for “square”": changed("square", "sqare", MODEL),
    "code run at import": MODEL + "Stack()",
    "crash: AttributeError in work.ipynb, cell 2, line 6": notebook(
        "", changed("len(self.items", "len(self.item", MODEL)
    ),
    UNFINISHED: changed("    unsaid", "    for n in iter(int, 1): pass\n    unsaid", MODEL),
}


def cards(output):
    """Map each title to its lines, without the indents and what only `check` can know."""
    found = {}
    for card in re.split(r"\n\d+ faults? found", output)[0].split("✗ ")[1:]:
        title, *lines = re.split("Where to look|To see it yourself", card)[0].split("\n")
        text = "\n".join(line.strip() for line in lines if line.strip() not in ("", "Where:"))
        found[re.sub(r" \([^(]*\)$", "", title)] = re.sub(
            r"The numbers are .*?wrong\. |These tests may .*?mend\.\s", "", text
        )
    return found


def both(kit, scheme, file):
    run = subprocess.run([sys.executable, "-I", "-S", kit, file], capture_output=True, text=True)
    checked = mazemark("check", file, "--scheme", scheme, "--count", 1, status=1)
    return cards(run.stdout), cards(checked.stdout)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("same")
    mazemark("kit", "--scheme", write_tree(folder / "a", ASSIGNMENT), "--out", folder / "kit.pyz")
    return folder


@pytest.mark.parametrize("title", PROGRAMS)
def test_the_titles_the_advice_the_tracebacks_and_the_steps_are_the_same(tmp_path, folder, title):
    name = "work.ipynb" if "ipynb" in title else "work.py"
    file = write_tree(tmp_path, {name: PROGRAMS[title]}) / name
    in_the_kit, in_check = both(folder / "kit.pyz", folder / "a", file)
    assert title in in_check
    assert in_the_kit == in_check
    assert STEPS_TITLE in in_the_kit[title] or title in ("code run at import", UNFINISHED)


def test_no_word_of_the_models_is_packed_that_no_answer_has(folder):
    with zipfile.ZipFile(folder / "kit.pyz") as kit:
        assert not [name for name in kit.namelist() if b"Only the model" in kit.read(name)]
        assert b"Only" not in kit.read("kit.pickle")


def test_a_kit_names_a_mazes_faults_behind_printing_at_import(tmp_path, monkeypatch):
    texts = ["00\n04\n", "01\n00\n", "10\n00\n"]
    monkeypatch.setattr(type(load("maze")), "hunting_ground", lambda self, seed: iter(texts))
    mazemark("kit", "--out", tmp_path / "kit.pyz")
    source = changed("raise MazeError", "MazeError", changed("len(gated)", "99", CORRECT))
    command = sys.executable, "-I", "-S", tmp_path / "kit.pyz"
    write_tree(tmp_path, {"maze.py": source + "print(1)"})
    found = cards(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout)
    assert sorted(found) == ["bad input is not refused", "code run at import", "report: gates"]
