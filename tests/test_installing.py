"""Installing where the Rust core cannot be built. `tools/release` has the slow checks, with pip."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

from processes import python

ROOT = Path(__file__).parents[1]
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
REASON = "maze/why_no_core.txt"
IMPORT = "from maze import *; import maze; print(maze.backend)"
FALLBACK = {"MAZE_BACKEND": ""}

posix = pytest.mark.skipif(os.name != "posix", reason="needs shell scripts and terminals")


def build(project, out, programs, backend="", hook="build_wheel"):
    """Run a hook of the build backend as pip does, with only those shell scripts on the PATH."""
    (out / "bin").mkdir()
    for name, script in programs.items():
        (out / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (out / "bin" / name).chmod(0o755)
    code = f"import sys, build_backend; print(build_backend.{hook}(sys.argv[1]))"
    env = {"PATH": str(out / "bin"), "PYTHONPATH": str(ROOT / "tools"), "MAZE_BACKEND": backend}
    return python("-c", code, out, cwd=project, env=env)


def rust(version="1.99.0", compiling="exit 0"):
    """Return stand-ins for a toolchain whose Cargo always fails."""
    rustc = f'[ "$1" = --version ] && echo "rustc {version} (0 2026-01-01)" && exit\n{compiling}'
    return {"cargo": "exit 101", "rustc": rustc}


@pytest.fixture
def project(tmp_path):
    """Return a project with the real settings, but almost no code."""
    folder = tmp_path / "project"
    (folder / "python/maze").mkdir(parents=True)
    for name in "Cargo.toml", "README.md", "pyproject.toml", "python/maze/__init__.py":
        shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def pure_wheel(tmp_path_factory):
    out = tmp_path_factory.mktemp("wheel")
    run = build(ROOT, out, {})
    assert run.returncode == 0, run.stderr
    return out / run.stdout.strip()


@pytest.fixture
def installed(pure_wheel, tmp_path):
    """Return a folder that holds the pure wheel's `maze`, which Python finds if it starts there."""
    with zipfile.ZipFile(pure_wheel) as wheel:
        names = [
            name for name in wheel.namelist() if name.startswith(("maze/", "mazemark_common/"))
        ]
        wheel.extractall(tmp_path / "site", names)
    return tmp_path / "site"


def test_the_pure_wheel_has_all_the_python_and_no_extension(pure_wheel):
    assert pure_wheel.name == f"mazemark-{VERSION}-py3-none-any.whl"
    files = (path for path in (ROOT / "python").rglob("*") if path.is_file())
    sources = {
        file.relative_to(ROOT / "python").as_posix()
        for file in files
        if file.suffix not in (".pyc", ".pyd", ".so")
    }
    with zipfile.ZipFile(pure_wheel) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == {
            *sources,
            REASON,
        }
        commands = wheel.read(f"mazemark-{VERSION}.dist-info/entry_points.txt").decode()
    assert "mazemark = mazemark._cli:main" in commands


@posix
@pytest.mark.parametrize(
    ("programs", "cause"),
    [
        ({}, "Rust was not on the PATH"),
        ({"cargo": "exit 1", "rustc": "exit 1"}, "`rustc --version` did not work"),
        (rust("1.9.0"), "Rust was version 1.9, and "),
        (rust(compiling="echo 'error: linker `cc` not found' >&2"), "Rust found no linker"),
        (rust(compiling="echo 'error: linking with `cc` failed' >&2"), "Rust's linker"),
        (rust(), "the build of the core stopped with an error"),
    ],
)
def test_a_build_that_falls_back_records_the_cause(project, tmp_path, programs, cause):
    run = build(project, tmp_path, programs)
    assert f"slower pure-Python version of maze, because {cause}" in run.stderr
    with zipfile.ZipFile(tmp_path / run.stdout.splitlines()[-1]) as wheel:
        assert cause in wheel.read(REASON).decode()


@posix
def test_rustup_may_not_download_a_toolchain(project, tmp_path, monkeypatch):
    monkeypatch.setenv("RUSTUP_AUTO_INSTALL", "1")
    build(project, tmp_path, {"cargo": "", "rustc": 'echo "$RUSTUP_AUTO_INSTALL" > seen'})
    assert (project / "seen").read_text() == "0\n"


@posix
@pytest.mark.parametrize(
    ("programs", "backend", "error"),
    [
        ({}, "native", "cannot be built: Rust was not on the PATH"),
        (rust(), "native", "returned non-zero exit status"),
        ({}, "c", "must be 'native' or 'python'"),
    ],
)
def test_a_demanded_core_never_falls_back(project, tmp_path, programs, backend, error):
    run = build(project, tmp_path, programs, backend)
    assert run.returncode != 0
    assert error in run.stderr
    assert not list(tmp_path.glob("*.whl"))


@posix
def test_the_pure_wheel_can_be_asked_for(project, tmp_path):
    (project / "python/maze/_core.abi3.so").touch()  # as `maturin develop` leaves it
    run = build(project, tmp_path, {"cargo": "", "rustc": "echo > seen"}, "python")
    with zipfile.ZipFile(tmp_path / run.stdout.strip()) as wheel:
        assert "maze/_core.abi3.so" not in wheel.namelist()
    assert not (project / "seen").exists()


def test_an_editable_installation_falls_back_too(project, tmp_path):
    run = build(project, tmp_path, {}, hook="build_editable")
    with zipfile.ZipFile(tmp_path / run.stdout.strip()) as wheel:
        (paths,) = (wheel.read(name) for name in wheel.namelist() if name.endswith(".pth"))
    assert (project / "python").samefile(paths.decode().strip())
    assert "Rust was not on the PATH" in (project / "python" / REASON).read_text()


def test_a_pure_installation_adds_nothing_to_captured_output_or_to_the_imports(installed):
    code = f"import sys; old = set(sys.modules); {IMPORT}; print(*sys.modules.keys() - old)"
    run = python("-S", "-c", f"import os; {code}", cwd=installed, env=FALLBACK)
    backend, *imported = run.stdout.split()
    assert (backend, run.stderr) == ("python", "")
    assert not {"pathlib", "re", "typing", "warnings", "zlib"} & set(imported)


def notice_on_a_terminal(folder, cache):
    """Import `maze` with a terminal as standard error, and return what the terminal shows."""
    screen, terminal = os.openpty()
    env = os.environ | FALLBACK | {"XDG_CACHE_HOME": str(cache)}
    command = sys.executable, "-c", IMPORT
    assert subprocess.check_output(command, cwd=folder, env=env, stderr=terminal) == b"python\n"
    os.write(terminal, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    return shown[:-1].decode()


@posix
def test_a_user_at_a_terminal_is_told_once(installed, tmp_path):
    notice = notice_on_a_terminal(installed, tmp_path)
    assert "because when it was installed, Rust was not on the PATH." in notice
    assert "For the fast version" in notice
    assert notice_on_a_terminal(installed, tmp_path) == ""

    (installed / REASON).write_text("of something else")
    assert "because of something else." in notice_on_a_terminal(installed, tmp_path)


@posix
def test_a_cache_that_cannot_be_written_does_not_stop_the_import(installed, tmp_path):
    (tmp_path / "file").touch()
    assert "pure Python" in notice_on_a_terminal(installed, tmp_path / "file")


def test_a_damaged_installation_reports_the_true_cause(installed):
    (installed / REASON).unlink()
    run = python("-c", IMPORT, cwd=installed, env=FALLBACK)
    assert run.stdout == "python\n"
    assert "Rust core is missing (No module named 'maze._core')" in run.stderr
    assert "circular" not in run.stderr

    (installed / f"maze/_core{EXTENSION_SUFFIXES[-1]}").write_text("not a library")
    run = python("-c", IMPORT, cwd=installed, env=FALLBACK)
    assert run.stdout == "python\n"
    assert "Rust core cannot be loaded (" in run.stderr


def test_ci_and_the_benchmarks_refuse_a_pure_installation(installed):
    run = python("-c", IMPORT, cwd=installed, env={"MAZE_BACKEND": "native"})
    assert run.stderr.endswith("No module named 'maze._core'\n")

    env = FALLBACK | {"PYTHONPATH": str(ROOT / "tests/benchmarks")}
    run = python("-c", "import measuring", cwd=installed, env=env)
    assert run.returncode == 1
    assert "The benchmarks need the Rust core" in run.stderr
