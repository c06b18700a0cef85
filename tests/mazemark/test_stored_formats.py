"""What a release stored opens in every later one. The files in `stored` never change."""

import shutil
from pathlib import Path

from mazemark._gradebook.store import open_store
from mazemark._grading.rows import marks_csv

from submissions import CORRECT, cohort, marks_table, mazemark

STORED = Path(__file__).parent / "stored"


def test_results_of_version_1(tmp_path):
    out = shutil.copytree(STORED / "results-1", tmp_path / "out")
    with open_store(out) as store:
        assert marks_csv(*store.last_grading()) == (out / "marks.csv").read_text()
        assert "z5004,,1.5,agreed" in store.setting("adjustments", str)
    mazemark("report", out, "--show-cases")
    page = (out / "report/students/z5002.html").read_text()
    assert "The maze has 3 gates." in page  # found by the hunt
    assert "The maze has 5 gates." in page  # expected in a marking case
    assert "(as when marked)" in mazemark("explain", out, "z5002").stdout


def test_a_scheme_and_cases_of_version_1(tmp_path):
    stored = "--scheme", STORED / "scheme-1.toml", "--cases", STORED / "cases-1"
    run = mazemark("grade", cohort(tmp_path / "in", a=CORRECT), "--out", tmp_path / "out", *stored)
    assert (marks_table(tmp_path / "out")["a"]["mark"], run.stderr) == ("10.00", "")
