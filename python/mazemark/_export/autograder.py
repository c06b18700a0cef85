"""The zip of a Gradescope autograder."""

import io
import sys
import zipfile
from pathlib import Path

import msgspec

from mazemark_common.files import write_file

from .._grading.graded import Graded
from .._util.packages import ALL_PACKAGES
from .autograder_rules import RULES_FILE, Rules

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
# These fit Gradescope's default ten minutes and 768 MB. Raise them if you raise those.
budget_seconds=${BUDGET_SECONDS:-480}
test_memory_mb=${TEST_MEMORY_MB:-512}
cd "${AUTOGRADER:-/autograder}"
PYTHONPATH=source/packages exec venv/bin/python -P -m mazemark._export.autograder_run \\
    "$budget_seconds" "$test_memory_mb"
"""


def write_autograder(graded: Graded, path: Path, *, show_cases: bool, sandbox: bool) -> None:
    """Write the zip. It carries these packages, so it needs no Rust and marks as they do."""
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
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, script in ("setup.sh", _SETUP), ("run_autograder", _RUN):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100755 << 16
            archive.writestr(member, script)
        archive.writestr("requirements.txt", "".join(f"{line}\n" for line in _needs(graded)))
        archive.writestr(RULES_FILE, msgspec.json.encode(rules))
        for package in ALL_PACKAGES:
            for file in sorted(package.rglob("*")):
                if file.is_file() and "__pycache__" not in file.parts:
                    archive.write(file, "packages" / file.relative_to(package.parent))
    write_file(path, content.getvalue())


def _needs(graded: Graded) -> list[str]:
    """Return our own requirements, and the distributions that give `libraries` here."""
    from importlib.metadata import packages_distributions, requires  # which is slow to load

    needs = [line for line in requires("mazemark") or () if "extra ==" not in line]
    if graded.scheme.libraries:
        tops = {name.partition(".")[0] for name in graded.scheme.libraries}
        installed = packages_distributions()
        for top in sorted(tops - sys.stdlib_module_names):
            needs += installed.get(top, ())
    return list(dict.fromkeys(needs))
