"""Imports go one way."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "python"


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


def inside(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize(
    ("package", "users"),
    [
        ("mazemark", ["mazemark"]),
        ("maze", ["maze", "mazemark"]),
        ("tangram", ["tangram", "mazemark._assignments"]),
        ("maze.layers", ["maze.layers", "maze._cli"]),
        ("maze._twin", ["maze._twin", "maze._backend"]),
        ("maze._cli", ["maze._cli", "maze.__main__", "mazemark._cli"]),
        ("tangram._cli", ["tangram.__main__"]),
        ("mazemark._cli", ["mazemark._cli", "mazemark.__main__"]),
    ],
)
def test_who_may_use_a_package(package, users):
    found = {module for module, name in imports() if inside(name, package)}
    assert found
    assert [module for module in found if not inside(module, *users)] == []


def test_what_runs_a_submission_knows_no_answer():
    used = {name for module, name in imports() if inside(module, "mazemark._running")}
    ours = {name for name in used if inside(name, "maze", "tangram", "mazemark")}
    assert {name for name in ours if not inside(name, "mazemark._running")} == {
        "mazemark._errors.GraderError",
        "mazemark._packages.PACKAGES",
    }
