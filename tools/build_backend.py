"""The build backend: maturin builds the Rust core, and where it cannot, hatchling packs the Python.

`MAZE_BACKEND=native` makes a failed build an error, and `MAZE_BACKEND=python` does not try Rust.

There is no `prepare_metadata_for_build_wheel`, because the metadata must match the wheel, and only
a build shows which kind of wheel it is. pip then builds the wheel early, and uses it again.
"""

import os
import platform
import sys
import tempfile
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import maturin
from hatchling.builders.wheel import WheelBuilder

from rust_toolchain import cause_of_failed_build, problem_with_rust

Settings = Mapping[str, Any] | None

# `maze._backend` reads this file, to tell the user why the installation has no Rust core.
REASON_FILE = "maze/why_no_core.txt"

# Neither maturin nor rustup may download a toolchain.
os.environ["MATURIN_NO_INSTALL_RUST"] = "1"
os.environ["RUSTUP_AUTO_INSTALL"] = "0"
os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
if platform.libc_ver()[0] == "glibc":
    # For pip, maturin would use the tag `linux_x86_64`, which hides the glibc that a wheel needs.
    # With no value, this option means the lowest manylinux tag that fits, or `linux` if none does.
    os.environ.setdefault("MATURIN_PEP517_ARGS", "--compatibility")

build_sdist = maturin.build_sdist


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    return _build(
        native=lambda: maturin.build_wheel(wheel_directory, config_settings),
        pure=lambda reason: _pure_wheel(wheel_directory, reason),
    )


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    return _build(
        native=lambda: maturin.build_editable(wheel_directory, config_settings),
        pure=lambda reason: _pure_editable(wheel_directory, reason),
    )


def _build(native: Callable[[], str], pure: Callable[[str], str]) -> str:
    """Build the kind of wheel that this machine and `MAZE_BACKEND` allow, and return its name."""
    wanted = os.environ.get("MAZE_BACKEND", "")
    if wanted not in ("", "native", "python"):
        sys.exit(f"MAZE_BACKEND is {wanted!r}, but must be 'native' or 'python'")
    if wanted == "python":
        return pure("the pure-Python version was installed")
    if wanted == "native":
        if problem := problem_with_rust():
            sys.exit(f"MAZE_BACKEND is 'native', but the Rust core cannot be built: {problem}.")
        return native()

    if not (problem := problem_with_rust()):
        try:
            return native()
        except SystemExit:  # how maturin reports a failed build, after Cargo has printed why
            problem = cause_of_failed_build()
    print(f"Building the slower pure-Python version of maze, because {problem}.", file=sys.stderr)
    return pure(f"when it was installed, {problem}")


def _pure_wheel(folder: str, reason: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "reason")
        file.write_text(reason, encoding="utf-8")
        return _run_hatchling(folder, "standard", {str(file): REASON_FILE})


def _pure_editable(folder: str, reason: str) -> str:
    for pattern in "_core*.so", "_core*.pyd":  # an earlier build's core would go on being used
        for stale in Path("python", "maze").glob(pattern):
            stale.unlink()
    Path("python", REASON_FILE).write_text(reason, encoding="utf-8")
    return _run_hatchling(folder, "editable", {})


def _run_hatchling(folder: str, kind: str, extra_files: dict[str, str]) -> str:
    config = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
    config["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"] = extra_files
    builder = WheelBuilder(os.getcwd(), config=config)
    return Path(next(builder.build(directory=folder, versions=[kind]))).name
