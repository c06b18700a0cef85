"""The `setup.sh` of a Gradescope autograder, and what it installs."""

import re
import sys
from collections.abc import Iterable

from .._assignment.suites.setting_up import libraries_of
from .._core.source import imported_modules
from .._grading.graded import Graded
from .._util.packages import ALL_PACKAGES

_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
python_version={python_version}

# Gradescope's harness needs the image's python3, which may be too old for us, and Ubuntu 22.04's
# python3.11 is a release candidate. So Python and libseccomp come from conda-forge, on any image.
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
python3 -m pip install --only-binary :all: --target "$tools" 'py-rattler>=0.15,<0.31'
PYTHONPATH=$tools RATTLER_CACHE_DIR=$tools/cache python3 - "$python_version" <<'END'
import asyncio, os, sys
from rattler import VirtualPackage, install, solve

async def main():
    wanted = [f"python {{sys.argv[1]}}.*", "pip", "libseccomp"]
    packages = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    await install(packages, os.path.abspath("../venv"), show_progress=False)

asyncio.run(main())
END
../venv/bin/python -c 'import sys; assert sys.version_info.releaselevel == "final", sys.version'
../venv/bin/python -m pip install --no-cache-dir -r requirements.txt
"""
# The requirements of this distribution that are imported to mark one submission.
_FOR_MARKING = {"landlockpy", "msgspec", "pyseccomp", "python-dateutil", "pyyaml"}
_FOR_MAZES = {"click"}


def setup_script() -> str:
    """Return a script that installs this same version of Python, so that the marks agree."""
    return _SETUP.format(python_version="{}.{}".format(*sys.version_info))


def requirements(graded: Graded) -> str:
    """Return `requirements.txt`: the grader's needs, and what the assignment imports or allows."""
    from importlib.metadata import packages_distributions, requires  # slow to load

    scheme, imported = graded.scheme, _imported(graded)
    has_mazes = {scheme.assignment, scheme.like, *imported} & {"maze", "labyrinth"}
    ours = _FOR_MARKING | (_FOR_MAZES if has_mazes else set())
    lines = [line for line in requires("mazemark") or () if re.split(r"[^\w-]", line)[0] in ours]

    imported.update(libraries_of(graded.tests))
    carried = [*scheme.files, *scheme.model_paths, *scheme.modules, *(p.name for p in ALL_PACKAGES)]
    libraries = _top_level_names(scheme.libraries or ()) | (imported - _top_level_names(carried))
    if libraries := libraries - sys.stdlib_module_names:
        installed = packages_distributions()
        lines += (name for library in sorted(libraries) for name in installed.get(library, ()))
    return "".join(f"{line}\n" for line in dict.fromkeys(lines))


def _imported(graded: Graded) -> set[str]:
    """Return the top-level modules that the assignment's files and tests import."""
    code: set[str | bytes] = {graded.setup.prelude, *map(graded.assignment.code_of, graded.tests)}
    code.update(content for name, content in graded.scheme.files.items() if name.endswith(".py"))
    return _top_level_names(module for source in code for module in imported_modules(source))


def _top_level_names(names: Iterable[str]) -> set[str]:
    """Return the first part of each module's name or file's path."""
    return {re.split(r"[./]", name)[0] for name in names}
