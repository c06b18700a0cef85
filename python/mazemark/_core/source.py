"""Reading other people's Python without running it: its text, its syntax tree and its imports."""

from __future__ import annotations

import ast
import io
import re
import sys
import threading
import tokenize
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

STANDARD_MODULES = frozenset(getattr(sys, "stdlib_module_names", ()))  # Python 3.9 has no such list

_lock = threading.RLock()


@contextmanager
def quiet_compiler() -> Iterator[None]:
    """Hide the compiler's warnings, and let one thread use it at a time.

    All threads share the warnings' filters. Before 3.11.8 they also share the depth that
    `ast.parse` counts, and two at once can raise `SystemError` (CPython's gh-106905).
    """
    with _lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def parse(source: bytes | str) -> ast.Module | None:
    """Return the syntax tree, or `None` if the code does not parse."""
    try:
        with quiet_compiler():
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def source_encoding(content: bytes) -> str:
    """Return the encoding that Python would read a source file in."""
    # Python accepts any bytes in a comment, but `detect_encoding` does not.
    head = io.BytesIO(content[:1_000].decode(errors="replace").encode())
    try:
        encoding = tokenize.detect_encoding(head.readline)[0]
        # This fails for a codec that cannot decode arbitrary bytes as text, such as `hex` or
        # `utf-16`.
        io.TextIOWrapper(io.BytesIO(b"###\xff"), encoding, "replace").read()
    except (SyntaxError, LookupError, ValueError):
        return "utf-8"
    return encoding


def source_text(content: bytes) -> str:
    """Decode a source file, with LF line ends. Bytes that cannot be decoded are replaced."""
    return io.TextIOWrapper(io.BytesIO(content), source_encoding(content), "replace").read()


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def module_file(module: str) -> str:
    """Return the path of a module's file, such as `shapes/circle.py` for `shapes.circle`."""
    return module.replace(".", "/") + ".py"


def absolute_module(statement: ast.ImportFrom, package: str) -> str:
    """Return the module that `from ... import` names, in a file of `package`."""
    parts = package.split(".") if package and statement.level else []
    start = parts[: max(0, len(parts) - statement.level + 1)]
    return ".".join([*start, statement.module] if statement.module else start)


def imported_modules(source: bytes | str, package: str = "") -> set[str]:
    """Return the dotted name of each module that the code may import, and of its packages.

    In code that does not parse, every word may be such a name.
    """
    if not (tree := parse(source)):
        return set(words_in(source if isinstance(source, str) else source_text(source)))
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = absolute_module(node, package)
            names += [f"{module}.{alias.name}".strip(".*") for alias in node.names]
    paths = [name.split(".") for name in names if name]
    return {".".join(parts[:end]) for parts in paths for end in range(1, len(parts) + 1)}


def files_of_module(module: str, paths: Collection[str]) -> list[str]:
    """Return the files that importing `module` may load.

    A module that is not at the top may be in any folder, since code can add one to `sys.path`.
    """
    candidates = module_file(f"{module}.__init__"), module_file(module)
    if at_the_top := [path for path in candidates if path in paths]:
        return at_the_top[:1]
    if module.partition(".")[0] in STANDARD_MODULES:
        return []
    endings = tuple(f"/{path}" for path in candidates)
    return sorted(path for path in paths if path.endswith(endings))


def imported_files(
    modules: Iterable[str], paths: Collection[str], read: Callable[[str], bytes]
) -> Iterator[str]:
    """Yield the files of these modules, and then the files that they import, directly or not.

    `paths` lists the files that exist. Each file is yielded before it is read.
    """
    waiting = list(dict.fromkeys(modules))
    seen_modules, seen_files = set(waiting), set()
    for module in waiting:  # the list grows during the loop
        for path in files_of_module(module, paths):
            if path not in seen_files:
                seen_files.add(path)
                yield path
                package = path.rpartition("/")[0].replace("/", ".")
                new = imported_modules(read(path), package) - seen_modules
                seen_modules |= new
                waiting += sorted(new)
