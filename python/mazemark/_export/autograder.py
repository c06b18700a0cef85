"""The zip of a Gradescope autograder."""

import io
import zipfile
from pathlib import Path

import msgspec

from mazemark_common.files import write_file

from .._grading.graded import Graded
from .._util.packages import ALL_PACKAGES
from .autograder_rules import RULES_FILE, Rules
from .autograder_setup import requirements, setup_script

_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
# These fit Gradescope's default ten minutes and 768 MB. Raise them if you raise those.
budget_seconds=${BUDGET_SECONDS:-480}
test_memory_mb=${TEST_MEMORY_MB:-512}
cd "${AUTOGRADER:-/autograder}"
PYTHONPATH=source/packages exec venv/bin/python -P -m mazemark._export.autograder_run \\
    "$budget_seconds" "$test_memory_mb"
"""


def write_autograder(graded: Graded, path: Path, *, show_cases: bool, sandbox: bool) -> None:
    """Write the zip. It includes the installed packages, so it marks alike and needs no Rust."""
    record, scheme = graded.record, graded.scheme
    rules = Rules(
        scheme=record.settings.scheme,
        files=scheme.files,
        withheld=record.settings.withheld,
        timeout=record.settings.timeout,
        fresh=record.settings.fresh,
        confined=sandbox,
        show_cases=show_cases,
        cases=record.cases,
        tests=record.tests,
        cleared=graded.poll.cleared,
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, script in ("setup.sh", setup_script()), ("run_autograder", _RUN):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100755 << 16
            archive.writestr(member, script)
        archive.writestr("requirements.txt", requirements(graded))
        archive.writestr(RULES_FILE, msgspec.json.encode(rules))
        for package in ALL_PACKAGES:
            for file in sorted(package.rglob("*")):
                if file.is_file() and "__pycache__" not in file.parts:
                    archive.write(file, "packages" / file.relative_to(package.parent))
    write_file(path, content.getvalue())
