"""The rules for imports that import-linter's contracts, in pyproject.toml, cannot state."""

import ast
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

from processes import python

SOURCE = Path(__file__).parents[1] / "python"
OURS = [path.name for path in SOURCE.iterdir() if (path / "__init__.py").exists()]


def imports():
    """Each module, with each name that it imports."""
    for file in sorted(SOURCE.rglob("*.py")):
        module = ".".join(file.relative_to(SOURCE).with_suffix("").parts)
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                origin = "." * node.level + (node.module or "")
                origin = resolve_name(origin, module.rpartition(".")[0])
                yield from ((module, f"{origin}.{alias.name}") for alias in node.names)


IMPORTS = list(imports())


def inside(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def used_by(package):
    """What it imports from our other packages and modules."""
    used = {name for module, name in IMPORTS if inside(module, package)}
    assert used
    return {name for name in used if inside(name, *OURS) and not inside(name, package)}


@pytest.mark.parametrize("package", OURS)
def test_no_package_reaches_into_anothers_private_modules(package):
    assert [name for name in used_by(package) if "._" in name] == []


def test_the_engine_loads_no_assignment_until_it_is_asked_to():
    code = "import sys, mazemark._cli; print({'maze', 'tangram'} & sys.modules.keys())"
    assert python("-c", code).stdout == "set()\n"


def test_the_built_in_assignments_use_only_the_public_interface():
    of_the_grader = {name for name in used_by("mazemark.builtin") if inside(name, "mazemark")}
    assert {name.rpartition(".")[0] for name in of_the_grader} == {"mazemark.assignment"}


def test_the_plumbing_has_no_dependencies():
    used = {name.partition(".")[0] for module, name in IMPORTS if inside(module, "mazemark_common")}
    assert used - sys.stdlib_module_names == {"mazemark_common"}


def test_the_core_needs_only_the_standard_library_and_what_a_kit_carries():
    used = {name for module, name in IMPORTS if inside(module, "mazemark._core")}
    used -= {"pytest"}  # for a suite that needs it, which its kit says
    others = {name for name in used if name.partition(".")[0] not in sys.stdlib_module_names}
    carried = "mazemark._core", "mazemark._util.errors", "mazemark_common.text"
    assert [name for name in others if not inside(name, *carried)] == []
