"""Finds out whether this machine can build the Rust core, and if it cannot, why."""

import re
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path


def problem_with_rust() -> str | None:
    """Return a clause that says why Rust is missing or too old for this folder, if it is."""
    manifest = tomllib.loads(Path("Cargo.toml").read_text(encoding="utf-8"))
    needed = manifest["package"]["rust-version"]
    if not (shutil.which("cargo") and shutil.which("rustc")):
        return "Rust was not on the PATH"
    if not (found := re.match(r"rustc (\d+\.\d+)", _rustc("--version").stdout)):
        return "`rustc --version` did not work"  # as when rustup has no toolchain
    if _numbers(found[1]) < _numbers(needed):
        return f"Rust was version {found[1]}, and {needed} or later is needed"
    return None


def cause_of_failed_build() -> str:
    """Return a clause that says why a build failed, although Rust is there and new enough."""
    # The linker is not tried before the build, since Cargo's settings may choose another one.
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "empty.rs")
        source.write_text("fn main() {}")
        errors = _rustc(str(source), "--out-dir", folder).stderr
    if re.search(r"linker `.*` not found", errors):
        return "Rust found no linker, which comes with a C compiler"
    if "linking with" in errors:  # as on a Mac without its command line tools
        return "Rust's linker, which comes with a C compiler, did not work"
    return "the build of the core stopped with an error, which `pip install -v` shows"


def _rustc(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["rustc", *arguments], capture_output=True, text=True, errors="replace")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]
