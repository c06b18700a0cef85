"""Making an assignment from a course's own tests: a file, a folder or a notebook."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from importlib.machinery import PathFinder
from pathlib import Path

from mazemark_common.files import read_file

from ..._core import notebooks
from ..._core.scopes import Names, last_name
from ..._core.source import STANDARD_MODULES, imported_modules, module_file, parse, source_text
from ..._util.errors import GraderError
from ..._util.filenames import natural
from ..._util.packages import PACKAGES
from ..._util.phrases import listed
from ..._util.toml import toml_value
from ..folder import Definition, Surroundings, handed_in_too, identity_of, read_named_files
from ..parsing import parse_scheme
from ..scheme import MODULE_PATTERN, SCHEME_FILE
from ..suites.companions import Shelf, companions_of, strings_in
from ..suites.files import (
    SuiteFile,
    is_named_as_tests,
    python_in,
    read_suite_file,
    without_hidden_tests,
)
from ..suites.shelves import disk_shelf
from .beside import suggests_a_solution

_START = 1 << 20
_FOR_TESTS = re.compile(r"(?i)test|helper|util|fixture|check|grade|mock")
"""A file whose path matches this pattern is likely to be a helper of the tests."""
_LOADERS = "import_module", "__import__", "run_module"
_DEFAULT_VISIBILITY = re.compile(
    rb"""JSONTestRunner\([^)]*?\bvisibility\s*=\s*['"](hidden|after_due_date|after_published)"""
)


def is_a_suite(path: Path) -> bool:
    if path.is_dir():
        return not (path / SCHEME_FILE).exists() and bool(_test_files(path))
    if not path.is_file() or path.suffix.lower() not in (".txt", ".rst", ".md"):
        return path.is_file() and path.suffix.lower() in (".py", notebooks.SUFFIX)
    start = read_file(path, _START)
    return b">>>" in start and not re.search(rb"TEST\s+\d+\s+BEGIN", start)


def _test_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (path / "tests").is_dir() and (below := _test_files(path / "tests")):
        return below
    found = (file for file in path.glob("*.py") if is_named_as_tests(file.name))
    with_tests = (f for f in found if SuiteFile(f.name, read_file(f, _START)).defines_tests)
    return sorted(with_tests, key=lambda file: natural(file.name))


def definition_of(path: Path, module: str | None, around: Surroundings) -> Definition:
    """Return the assignment for these tests. `module` may list several, separated by commas."""
    paths = [file.parent.resolve() / file.name for file in _test_files(path)]
    root = _root(paths[0])
    shelf = disk_shelf(root, (), around.own_paths)
    names = [file.relative_to(root).as_posix() for file in paths]
    files = [
        read_suite_file(name, read_file(root / name, notebooks.LARGEST_NOTEBOOK)) for name in names
    ]
    if files[0].kind == "nbgrader" and not files[0].points:
        raise GraderError(f"{path} has no nbgrader test cell")
    if files[0].kind == "python" and not (files[0].defines_tests or is_named_as_tests(names[0])):
        raise GraderError(f"{path} has no test: it has no test function, test class or doctest")
    given = [
        name.strip().removesuffix(".py").replace("/", ".") for name in (module or "").split(",")
    ]
    modules = given if module else _modules(files, shelf, around)
    for name in modules:
        if not re.fullmatch(MODULE_PATTERN, name):
            raise GraderError(f"{name!r} is not a module's name; give one with --module")

    shelf = disk_shelf(root, modules, around.own_paths)
    keys: dict[str, str | list[str]] = {"module": modules[0], "other_modules": modules[1:]}
    keys |= _needed_by_students(files[0], modules, shelf)
    if files[0].kind == "nbgrader":
        keys["model"] = names[0]
    group: dict[str, str | list[str]] = {"tests": names, "visibility": _visibility(root, paths[0])}
    text = f"version = 2\n{_table(keys)}\n[groups.tests]\n{_table(group)}{_manual_groups(files[0])}"
    scheme = parse_scheme(text, file=str(path))
    found = read_named_files(scheme, root / SCHEME_FILE, around)
    definition = Definition(text, found, root, ",".join(modules))
    if not module and (theirs := handed_in_too(definition.scheme, around)):
        raise GraderError(
            f"students have changed {listed(theirs)}, and yours would take its"
            " place. If it is theirs to write, move your copy away, or for code add it to --module."
            f" If yours is to be used, give --module {definition.module}"
        )
    return definition


def _table(keys: dict[str, str | list[str]]) -> str:
    return "".join(f"{key} = {toml_value(value)}\n" for key, value in keys.items() if value)


def _root(file: Path) -> Path:
    """Return the folder that the course runs these tests from."""
    if file.suffix != ".py":
        return file.parent
    code = source_text(read_file(file, _START))
    # Tests that also try the absolute import can run where they are.
    relative = {name for name in imported_modules(code, "_") if name.startswith("_.")}
    is_in_a_package = {name[2:] for name in relative} - imported_modules(code, "_")
    root = (
        file.parent.parent
        if is_in_a_package or file.parent.name.lower() in ("test", "tests")
        else file.parent
    )
    for text in strings_in(code):
        place = file.parent / text if re.fullmatch(r"(\.\./)+[\w. /-]{0,200}\w", text) else root
        if place.exists() and not place.resolve().is_relative_to(root):
            raise GraderError(
                f"{file} names {text}, which lies outside the folder that its tests run in. Move"
                f" it into {root}, and change that path"
            )
    return root


def _visibility(root: Path, file: Path) -> str:
    """Return any default visibility that Gradescope's `run_tests.py` sets to hide tests."""
    scripts = (folder / "run_tests.py" for folder in (file.parent, root))
    found = (_DEFAULT_VISIBILITY.search(read_file(s, _START)) for s in scripts if s.is_file())
    return next((match[1].decode() for match in found if match), "")


def _manual_groups(file: SuiteFile) -> str:
    """Return the TOML of a manual group for each of a notebook's hand-marked answers and tasks."""
    text = ""
    for cell in file.cells:
        points = cell.nbgrader.get("points")
        is_graded = cell.nbgrader.get("grade") or cell.nbgrader.get("task")
        if (
            is_graded
            and cell.name not in file.points
            and isinstance(points, int | float)
            and points
        ):
            text += f"\n[groups.{toml_value(cell.name)}]\nmanual = true\n"
            text += f"marks = {round(Decimal(str(points)), 9).normalize():f}\n"
    return text


def _needed_by_students(file: SuiteFile, modules: list[str], shelf: Shelf) -> dict[str, list[str]]:
    """Return the keys that provide the data and helpers used by starter code or a solution."""
    places = {
        f"{above}/{module_file(m)}".lstrip("/") for m in modules for above in ("", file.folder)
    }
    codes = [source_text(shelf.read(name)) for name in sorted(places) if shelf.has(name)]
    if file.kind == "nbgrader":
        script = notebooks.as_script(shelf.read(file.path), file.path)
        codes = [without_hidden_tests(source_text(script))]
    needed = companions_of(file.path, codes, shelf, is_python=False).files - places
    stems = {module.rpartition(".")[2] for module in modules}
    code = {n for n in needed if n.endswith(".py")}
    helpers = [n for n in code if Path(n).stem not in stems and not _FOR_TESTS.match(Path(n).name)]
    data = sorted(name for name in needed - code if not notebooks.is_notebook(name))
    helpers = sorted(name for name in helpers if not suggests_a_solution(name))
    return {"provided": data, "if_imported": helpers, "handed_out": data + helpers}


def _modules(files: list[SuiteFile], shelf: Shelf, around: Surroundings) -> list[str]:
    """Work out which modules students submit. Raise `GraderError` if that would be a guess."""
    first = files[0]
    stems = [Path(file.path).stem for file in files]
    if first.kind == "nbgrader":
        return [notebooks.module_name(stems[0])]
    if first.kind == "doctest" and first.path.lower().endswith(".py"):
        return stems[:1]
    tested = {re.sub(r"(?i)^tests?_|_tests?$", "", stem) for stem in stems}
    imported = _imported(files, shelf)
    held = defaultdict(set)
    for name, content in around.handed_in({f"{name.rpartition('.')[2]}.py" for name in imported}):
        held[name[:-3]].add(identity_of(content))

    def beside(name: str) -> str | None:
        paths = (f"{above}/{module_file(name)}".lstrip("/") for above in (first.folder, ""))
        return next(filter(shelf.has, paths), None)

    def versions(name: str) -> set[int]:
        """Return the hashes of students' versions of a module that differ from the lecturer's."""
        own = identity_of(shelf.read(path)) if (path := beside(name)) else None
        return held[name.rpartition(".")[2]] - {own}

    def is_a_file(name: str) -> bool:
        return bool(name.rpartition(".")[2] in tested or beside(name) or versions(name))

    # In `from a import b`, the module is `a` unless only `a.b` is known as a file.
    names = [
        name
        for name, parent in imported.items()
        if not parent or (is_a_file(name) and not is_a_file(parent) and not _is_a_library(parent))
    ]
    names = [name for name in names if is_a_file(name) or name not in map(imported.get, names)]
    own = [name for name in names if not _is_a_library(name)]
    sure = [name for name in names if name.rpartition(".")[2] in tested and not imported[name]]
    sure = [name for name in sure if name in own or not own or versions(name)]
    sure += (n for n in own if n.rpartition(".")[2] in tested or (versions(n) and not beside(n)))
    unsure = [n for n in own if n not in sure and not (beside(n) and _FOR_TESTS.search(n))]
    changed = [name for name in unsure if versions(name)]
    if sure and not changed:
        return list(dict.fromkeys(sure))
    absent = [name for name in unsure if not beside(name)]
    likely = changed or absent or unsure or [name for name in names if versions(name)]
    if len(likely) == 1 and not sure:
        return likely
    if not likely and len(files) == 1 and len(siblings := _siblings(first, shelf)) > 1:
        return _modules(siblings, shelf, around)
    choices = listed([*dict.fromkeys(sure), *likely]) if likely else "no module of theirs"
    raise GraderError(
        f"{first.path} imports {choices}. Name what students hand in with --module, and put commas"
        " between several"
    )


def _siblings(file: SuiteFile, shelf: Shelf) -> list[SuiteFile]:
    """Return a file of tests, and then the others in its folder."""
    names = filter(is_named_as_tests, shelf.matching(f"{file.folder}/*.py".lstrip("/")))
    return [file, *(read_suite_file(n, shelf.read(n)) for n in names if n != file.path)]


def _imported(files: list[SuiteFile], shelf: Shelf) -> dict[str, str]:
    """Map each module that tests or helpers may load to "", or to `a` for `from a import b`."""
    found = {}
    for file in files:
        codes = [(file.folder, code) for code in python_in(file.kind, file.sources)]
        helpers = companions_of(file.path, (c for _, c in codes), shelf, is_python=True).named
        codes += (
            (name.rpartition("/")[0], source_text(shelf.read(name)))
            for name in sorted(helpers)
            if name.endswith(".py") and _FOR_TESTS.search(name)
        )
        for folder, code in codes:
            if not (tree := parse(code)):
                continue
            for statement in Names(tree, folder.replace("/", ".")).imports:
                found[statement.module] = ""
                found.setdefault(statement.origin, statement.module)
            found |= {path[:-3].replace("/", "."): "" for path in _scripts_in(code, shelf)}
            for node in ast.walk(tree):
                if isinstance(node, ast.Call) and last_name(node.func) in _LOADERS and node.args:
                    found |= dict.fromkeys(strings_in(ast.unparse(node.args[0])), "")
    return {name: found[name] for name in found if re.fullmatch(MODULE_PATTERN, name)}


def _scripts_in(code: str, shelf: Shelf) -> Iterator[str]:
    """Yield each Python file that strings name, perhaps in parts, as in `ROOT / "src" / "a.py"`."""
    texts = sorted({text for text in strings_in(code) if re.fullmatch(r"[\w/.]{1,200}", text)})
    for name in (text.lstrip("./") for text in texts if text.endswith(".py")):
        folders = (text for text in texts if text.isidentifier())
        yield next(filter(shelf.has, (f"{folder}/{name}" for folder in folders)), name)


def _is_a_library(module: str) -> bool:
    """Return whether a module is installed.

    Our own packages do not count: tests cannot import them.
    """
    top = module.partition(".")[0]
    if top in STANDARD_MODULES:
        return True
    spec = PathFinder.find_spec(top)
    place = Path(spec.origin).resolve().parent if spec and spec.origin else None
    return place is not None and place not in (*PACKAGES, Path.cwd().resolve())
