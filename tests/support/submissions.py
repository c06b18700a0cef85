"""Small submissions, and ways to mark them."""

import csv
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from click.testing import CliRunner

from mazemark._assignment.folder import read_definition
from mazemark._cli import main
from mazemark._sandbox.runners import hosted

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
CORRECT = (EXAMPLES / "cohort" / "z5001" / "maze.py").read_text()
FEW_CASES = {"bad_1.txt": "00\n04\n", "maze_1.txt": "11110\n32310\n11000\n"}


def scheme_text(name):
    """Return a built-in assignment's `assignment.toml`."""
    return read_definition(name).text


def changed(old, new, source=CORRECT):
    assert old in source, old
    return source.replace(old, new)


def write_tree(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def cohort(folder, **sources):
    return write_tree(folder, {f"{name}/maze.py": source for name, source in sources.items()})


def mazemark(*arguments, status=0):
    run = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert run.exit_code == status, run.output
    return run


def marks_table(out):
    with open(Path(out, "marks.csv"), encoding="utf-8", newline="") as file:
        return {row["submission"]: row for row in csv.DictReader(file)}


def snapshot(folder, *, with_log=False):
    """The content of each file."""
    files = (path for path in Path(folder).iterdir() if with_log or path.suffix != ".log")
    return {path.name: path.read_bytes() for path in files}


class Counting(ThreadPoolExecutor):
    """Counts the submissions that it runs."""

    runs = 0

    def submit(self, work, *arguments):
        self.runs += not arguments  # a question about the workers has one
        return super().submit(work, *arguments)


def verdicts(assignment, tests, sources):
    """Run a submission's sources on these tests, confined, and return the grader's verdicts."""
    files = assignment.as_run({name: text.encode() for name, text in sources.items()})
    setup = assignment.setup(confined=True)
    with hosted(setup, files) as run:
        return [assignment.judge(test, run(test.trial, setup.limits.seconds)) for test in tests]
