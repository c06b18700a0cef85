"""A Gradescope autograder: the zip, and the program that it runs for each submission."""

import io
import json
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from mazemark_common.files import write_file

from .._api import grade
from .._errors import GraderError
from .._feedback.feedback import Feedback
from .._grading.graded import Graded, open_graded
from .._packages import ALL_PACKAGES
from .._setting.cases import write_cases
from .results import gradescope

_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
# Gradescope's own harness needs the system's python3, which may be too old for us.
python=python3
python3 -c 'import tomllib' 2>/dev/null || python=python3.11
apt-get update
apt-get install -y --no-install-recommends "$python-venv" libseccomp2
"$python" -m venv ../venv
../venv/bin/pip install -r requirements.txt
"""
_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
cd "${{AUTOGRADER:-/autograder}}"
PYTHONPATH=source/packages exec venv/bin/python -P -m mazemark._export.autograder {}
"""


def write_autograder(graded: Graded, path: Path, *, show_cases: bool, sandbox: bool) -> None:
    """It carries these packages with it, so it needs no Rust and marks just as they do."""
    from importlib.metadata import requires  # which is slow to load

    options = f"{graded.scheme.limits.seconds} {show_cases:d} {sandbox:d}"
    needs = (line + "\n" for line in requires("mazemark") or () if "extra ==" not in line)
    content = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as cases,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, script in ("setup.sh", _SETUP), ("run_autograder", _RUN.format(options)):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100755 << 16
            archive.writestr(member, script)
        archive.writestr("requirements.txt", "".join(needs))
        archive.writestr("scheme.toml", graded.record.settings.scheme)
        void = [f"{t.case_name}:{t.group_name}" for t in graded.record.tests if t.is_void]
        archive.writestr("void.json", json.dumps(void))
        write_cases(graded.assignment, graded.cases, Path(cases))
        for file in sorted(Path(cases).iterdir()):
            archive.write(file, f"cases/{file.name}")
        for package in ALL_PACKAGES:
            for file in sorted(package.rglob("*")):
                if file.is_file() and "__pycache__" not in file.parts:
                    archive.write(file, "packages" / file.relative_to(package.parent))
    write_file(path, content.getvalue())


def _mark(timeout: str, show_cases: str, sandbox: str) -> None:
    """In Gradescope's `/autograder`. If it fails, it writes no results, and so no zero."""
    with tempfile.TemporaryDirectory() as folder:
        cohort, out = Path(folder, "cohort"), Path(folder, "out")
        # Under a name like Moodle's, it is one student's whatever folders it holds.
        shutil.copytree("submission", cohort / "0_0_assignsubmission_file", symlinks=True)
        grade(
            cohort,
            out,
            scheme="source/scheme.toml",
            cases="source/cases",
            timeout=float(timeout),
            void=json.loads(Path("source/void.json").read_text()),
            hunt=True,
            sandbox=sandbox == "1",
        )
        with open_graded(out) as graded:
            [row] = graded.rows
            if row.mark is None:
                raise GraderError(f"not marked: {row.notes}")
            results = gradescope(Feedback(graded, show_cases=show_cases == "1"), row)
    write_file("results/results.json", results.encode())


if __name__ == "__main__":
    _mark(*sys.argv[1:])
