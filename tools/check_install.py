"""Installs mazemark into a new virtual environment, and uses it outside the checkout.

    python tools/check_install.py native dist/mazemark-*-win_amd64.whl
    python tools/check_install.py python . --without-rust

It marks two example classes, and runs the maze library, a kit and, on Linux, an autograder.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "docs" / "examples"
HAS_SANDBOX = sys.platform == "linux"
SANDBOX_OPTIONS = [] if HAS_SANDBOX else ["--no-sandbox"]
RIGHT_MAZE, WRONG_MAZE = (f"examples/cohort/{name}/maze.py" for name in ("z5001", "z5002"))


class Installation:
    """A new virtual environment, `venv`, in the folder where its commands run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        venv.create(folder / "venv", with_pip=True, symlinks=os.name != "nt")
        self.scripts = sysconfig.get_path("scripts", "venv", {"base": str(folder / "venv")})
        self.variables = dict(os.environ, PYTHONUTF8="1")
        for name in "MAZE_BACKEND", "PYTHONPATH":
            self.variables.pop(name, None)

    def run(self, program: str, *arguments: str, status: int = 0, **variables: str) -> str:
        """Return all that a program printed. Stop if it exits with another status."""
        path = shutil.which(program, path=self.scripts + os.pathsep + os.defpath)
        done = subprocess.run(
            [path or program, *arguments],
            cwd=self.folder,
            env=self.variables | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode != status:
            sys.exit(f"{done.stdout}\n{program} {arguments} exited with {done.returncode}")
        return done.stdout

    def install(self, *arguments: str, hide_path: bool = False) -> None:
        path = self.scripts if hide_path else os.environ["PATH"]
        # pip's cache could hold a wheel from an earlier build of the same source.
        self.run("python", "-m", "pip", "install", "--no-cache-dir", *arguments, PATH=path)


def expect(wanted: str, output: str) -> None:
    if wanted not in output:
        sys.exit(f"{output}\nThat output lacks {wanted!r}")
    if "pure Python" in output:
        sys.exit(f"{output}\nThe notice about pure Python must not be in captured output")


def check_library(installed: Installation, backend: str) -> None:
    expect(f"{backend}\n", installed.run("python", "-c", "import maze; print(maze.backend)"))
    expect("The maze has 15 gates.", installed.run("maze", "analyse", "examples/maze_1.txt"))


def check_grader(installed: Installation) -> None:
    bank = "examples/bank-class", "--scheme", "examples/bank/test_bank.py", "--out", "marks"
    output = installed.run("mazemark", "grade", *bank, *SANDBOX_OPTIONS)
    expect("ann   4.00\nbo    3.00\ncy    2.00\n", output)
    mazes = "examples/cohort", "--out", "mazes", "--seed", "1"
    output = installed.run("mazemark", "grade", *mazes, *SANDBOX_OPTIONS)
    expect("4 marked out of 10.00: mean 2.79, median 0.58", output)


def check_kit(installed: Installation) -> None:
    installed.run("mazemark", "kit", "--count", "20", "--out", "check.pyz", *SANDBOX_OPTIONS)
    # With -S, the kit cannot see the installation, which a student would not have.
    installed.run("python", "-S", "check.pyz", RIGHT_MAZE)
    expect("lines missing", installed.run("python", "-S", "check.pyz", WRONG_MAZE, status=1))


def check_autograder(installed: Installation) -> None:
    """Run the exported autograder with only its own requirements, in place of its `setup.sh`."""
    installed.run("mazemark", "export", "mazes", "--to", "autograder", "--out", "autograder.zip")
    root = installed.folder / "autograder"
    with zipfile.ZipFile(installed.folder / "autograder.zip") as archive:
        archive.extractall(root / "source")
    for name in "submission", "results":
        (root / name).mkdir()
    shutil.copy(installed.folder / RIGHT_MAZE, root / "submission")
    gradescope = Installation(root)
    gradescope.install("-r", "source/requirements.txt")
    gradescope.run("bash", "source/run_autograder", AUTOGRADER=str(root))
    results = json.loads((root / "results" / "results.json").read_bytes())
    if results["score"] != 10:
        sys.exit(f"{results}\nThe autograder did not give right code full marks")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("backend", choices=["native", "python"], help="the core that must result")
    parser.add_argument("source", help="a wheel, an sdist, a project folder or a git+ URL")
    parser.add_argument("--without-rust", action="store_true", help="hide the PATH from pip")
    options = parser.parse_args()
    source = options.source if "://" in options.source else os.path.abspath(options.source)

    with tempfile.TemporaryDirectory() as folder:
        installed = Installation(Path(folder))
        installed.install(source, hide_path=options.without_rust)
        shutil.copytree(EXAMPLES, installed.folder / "examples")
        check_library(installed, options.backend)
        check_grader(installed)
        check_kit(installed)
        if HAS_SANDBOX:
            check_autograder(installed)
    print(f"Passed, with the {options.backend} core: {options.source}")


if __name__ == "__main__":
    main()
