"""Accepting, undoing and confining mends. `test_mends.py` has the finding of them."""

import json
import subprocess

import pytest

from submissions import CORRECT, changed, cohort, marks_table, mazemark, snapshot, write_tree

NO_COLON = changed("def analyse(self):", "def analyse(self)")
WRONG_GATES = changed("len(gated)", "len(gated) + 1")


@pytest.fixture
def rescue(tmp_path):
    def rescue(*arguments, status=0):
        rescue.run = mazemark("rescue", tmp_path / "out", *arguments, status=status)
        return {id: row["mark"] for id, row in marks_table(tmp_path / "out").items()}

    return rescue


@pytest.fixture
def batch(tmp_path, graded):
    graded(cohort(tmp_path / "in", ann=NO_COLON, bo=CORRECT, cy=WRONG_GATES))
    return tmp_path / "in"


def test_no_mark_moves_until_a_mend_is_accepted(tmp_path, batch, rescue):
    before = marks_table(tmp_path / "out")
    rescue("--json")
    [offer] = json.loads(rescue.run.stdout)
    assert list(offer) == ["submission", "mark", "mended_mark", "diff"]
    assert (offer["submission"], offer["mark"], offer["mended_mark"]) == ("ann", 0, 10)
    assert "\n-    def analyse(self)\n+    def analyse(self):\n" in offer["diff"]
    assert marks_table(tmp_path / "out") == before

    assert rescue("--accept", "all")["ann"] == "10.00"
    after = marks_table(tmp_path / "out")
    assert (after["ann"]["flags"], after["cy"]) == ("mended", before["cy"])
    assert "0.00 → 10.00  mended a slip" in mazemark("history", tmp_path / "out", "ann").stdout
    assert (batch / "ann/maze.py").read_text() == NO_COLON

    rescue("--undo", "ann")
    assert marks_table(tmp_path / "out") == before


def test_all_is_all_of_those_named(tmp_path, graded, rescue):
    graded(cohort(tmp_path / "in", ann=NO_COLON, bo=NO_COLON))
    assert rescue("ann", "--accept", "all") == {"ann": "10.00", "bo": "0.00"}


def test_a_deduction_stops_at_the_original_mark(tmp_path, graded, rescue):
    original = graded(cohort(tmp_path / "in", ann=changed("% Walls", "% walls")))["ann"]["mark"]
    assert original == "7.00"
    assert rescue("--accept", "ann", "--deduct", "0.5") == {"ann": "9.50"}
    assert rescue("--accept", "all", "--deduct", "2") == {"ann": "9.50"}
    assert rescue("--accept", "ann", "--deduct", "8") == {"ann": original}


def test_a_mend_outlasts_later_runs_but_not_new_files(tmp_path, batch, rescue, again):
    rescue("--accept", "ann", "--deduct", "1")
    assert again(batch, "--rerun")["ann"]["mark"] == "9.00"
    cohort(batch, ann=NO_COLON + "# again\n")
    assert again(batch)["ann"]["mark"] == "0.00"
    assert "the mend is dropped: ann" in again.run.stderr


def test_an_override_outranks_a_mend(tmp_path, batch, rescue, again):
    rescue("--accept", "ann")
    write_tree(tmp_path, {"a.csv": "submission,mark\nann,3"})
    assert again("--adjustments", tmp_path / "a.csv")["ann"]["mark"] == "3.00"


@pytest.mark.parametrize("form", ["a file", "a diff", "a diff from Windows"])
def test_a_tutors_own_mend(tmp_path, batch, rescue, form):
    patch = write_tree(tmp_path, {"mended.py": CORRECT}) / "mended.py"
    if form != "a file":
        diff = subprocess.run(["diff", "-u", batch / "cy/maze.py", patch], capture_output=True)
        text = diff.stdout
        if form == "a diff from Windows":
            text = b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")
        patch = write_tree(tmp_path, {"cy.diff": text}) / "cy.diff"
    original = rescue("cy", "--patch", patch)["cy"]
    assert f"cy: {original} → 10.00" in rescue.run.stdout
    assert rescue("--accept", "cy")["cy"] == "10.00"
    assert rescue("--undo", "cy")["cy"] == original != "10.00"
    rescue("cy", "--json")
    assert json.loads(rescue.run.stdout) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--accept bo", "nothing to accept for bo"),
        ("--accept ann --accept cy", "nothing to accept for cy"),
        ("--accept nobody", "nobody"),
        ("--undo ann", "ann has no accepted mend"),
        ("--deduct 1", "goes with --accept"),
        ("--patch same.py", "name it"),
        ("cy --patch same.py", "gains cy no marks"),
        ("cy --patch words.txt", "neither a .py file nor a diff"),
        ("cy --patch unfit.diff", "does not fit maze.py at line 1"),
        ("cy --patch new.diff", "changes helper.py, which the submission does not have"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, monkeypatch, batch, rescue, arguments, message):
    unfit = "--- a/maze.py\n+++ b/maze.py\n@@ -1 +1 @@\n-one\n+two\n"
    files = {"same.py": WRONG_GATES + "#", "words.txt": "add a colon", "unfit.diff": unfit}
    files["new.diff"] = "--- /dev/null\n+++ b/helper.py\n@@ -0,0 +1 @@\n+one = 1\n"
    monkeypatch.chdir(write_tree(tmp_path, files))
    before = snapshot(tmp_path / "out")
    rescue(*arguments.split(), status=1)
    assert message in rescue.run.stderr
    assert snapshot(tmp_path / "out") == before


@pytest.mark.parametrize("is_confined", [True, False])
def test_mended_code_is_confined(tmp_path, graded, rescue, is_confined):
    """Only once it is mended can this code run at all."""
    outside = tmp_path / "outside"
    escape = f"try: open({str(outside)!r}, 'w').close()\nexcept OSError: pass\n"
    options = [] if is_confined else ["--no-sandbox"]
    graded(cohort(tmp_path / "in", ann=escape + NO_COLON), *options)
    assert not outside.exists()
    assert rescue("--accept", "all") == {"ann": "10.00"}
    assert outside.exists() != is_confined


def test_check_shows_the_same_mend(tmp_path, batch):
    output = mazemark("check", batch / "ann/maze.py", "--count", 1, status=1).stdout
    assert "With this change, the mark would be 10.00" in output
    assert "+    def analyse(self):" in output
