"""Drafting an assignment's folder from tests, a model, a transcript or a built-in scheme."""

import ast
import re
import secrets
import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from mazemark_common.files import read_file, write_file

from ..._core import notebooks
from ..._core.runs import Files
from ..._core.scopes import Names
from ..._core.source import parse
from ..._util.errors import GraderError
from ..._util.packages import BUILT_IN_FOLDERS
from ..._util.text import plain, read_text
from ..._util.toml import toml_value
from ..assignment import Assignment
from ..folder import Surroundings, read_definition
from ..loading import like_of
from ..parsing import parse_scheme
from ..paths import CASES, PUBLIC
from ..scheme import SCHEME_FILE
from ..suites.files import SuiteFile, is_named_as_tests
from . import suite
from .beside import suggests_a_solution
from .timing import limits_table
from .transcript import folder_of

MODEL = "model.py"
_LARGEST_MODEL = 1 << 20
_PUBLIC_OF_A_KIND = 2
_STUB = re.compile(r"""pass|\.\.\.|raise NotImplementedError.*|return _*|['"].*['"]$""")


class Draft(NamedTuple):
    files: Files
    steps: list[str]
    """The steps that the lecturer must take before the folder can be used for marking."""
    warnings: list[str]


class _Proposal(NamedTuple):
    feed: str
    meaning: str
    run: str


def draft(source: str, module: str | None, model: Path | None) -> Draft:
    path = Path(source)
    if source in BUILT_IN_FOLDERS:
        made = _from_built_in(source, module, model)
    elif _is_a_suite(path, has_model=bool(model)):
        made = _from_suite(path, module, model)
    elif not path.is_file() or path.suffix.lower() not in (".py", ".txt"):
        raise GraderError(
            f"{source} is neither a file of tests, a model's .py file, a transcript's .txt file, "
            f"nor one of {', '.join(BUILT_IN_FOLDERS)}"
        )
    elif model:
        raise GraderError(
            "--model can only be used when --from is a file of tests or a built-in scheme"
        )
    elif path.suffix.lower() == ".py":
        made = _from_model(path, module)
    else:
        warnings: list[str] = []
        files = folder_of(path, module, warnings.append)
        made = Draft(files, [f"Each test has one mark; change that in {SCHEME_FILE}."], warnings)
    parse_scheme(made.files[SCHEME_FILE].decode(), file=SCHEME_FILE)  # checks the module's name
    return made


def write_folder(folder: Path, files: Files) -> None:
    """Write a folder completely or not at all. Write in place, as it may be the current one."""
    is_new = not folder.exists()
    if not is_new and (not folder.is_dir() or any(folder.iterdir())):
        raise GraderError(
            f"{folder} is there already, and is not an empty folder; choose another name"
        )
    try:
        has_cases = bool(parse_scheme(files[SCHEME_FILE].decode()).with_cases)
        (folder / (f"{CASES}/{PUBLIC}" if has_cases else PUBLIC)).mkdir(parents=True)
        # The scheme is written last, so a folder that has it is complete, even after a kill.
        for name in sorted(files, key=lambda name: name == SCHEME_FILE):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_file(folder / name, files[name])
    except BaseException:
        for made in [folder] if is_new else list(folder.iterdir()):
            if made.is_file():
                made.unlink()
            else:
                shutil.rmtree(made, ignore_errors=True)
        raise


def _is_a_suite(path: Path, *, has_model: bool) -> bool:
    """Return whether a path holds tests, rather than a model solution.

    A model may have doctests too. So a file of doctests only counts if it has a function left to
    write, or if a model is given separately.
    """
    if path.suffix.lower() != ".py" or not path.is_file():
        return suite.is_a_suite(path)
    file = SuiteFile(path.name, _read_model(path)[0].encode())
    is_a_template = file.kind == "doctest" and (has_model or _has_a_stub(file.tree))
    return file.defines_tests or is_a_template or is_named_as_tests(path.name)


def _has_a_stub(tree: ast.Module) -> bool:
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    return any(all(_STUB.fullmatch(ast.unparse(line)) for line in f.body) for f in functions)


def _from_suite(path: Path, module: str | None, model: Path | None) -> Draft:
    text, files, *_ = suite.definition_of(path, module, Surroundings())
    steps = [f"To scale the tests' marks, add `marks` to their group in {SCHEME_FILE}."]
    if path.is_dir() or is_named_as_tests(path.name):
        steps.append(
            "To show students a secret test's code and values, and put it in the kit, move its"
            f" file into {PUBLIC}/ and change `tests` to match."
        )
    if model:
        name = "model" if model.is_dir() else f"model{model.suffix.lower()}"
        if any(path.partition("/")[0] == name for path in files):
            raise GraderError(
                f"the tests need a file called {name}, which is the name that the model would get;"
                " rename that file"
            )
        line = f'model = "{name}"  # every test must pass on it\n'
        text = re.sub(r"(?m)^model = .*\n", "", text).replace("\n\n[", f"\n{line}\n[", 1)
        paths = sorted(model.rglob("*.py")) if model.is_dir() else [model]
        for file in paths:
            inside = f"/{file.relative_to(model).as_posix()}" if model.is_dir() else ""
            files[name + inside] = read_file(file, notebooks.LARGEST_NOTEBOOK)
    warnings = []
    try:
        text += limits_table(text, files) if parse_scheme(text).has_model else ""
    except GraderError as error:
        warnings.append(f"the model could not be timed, so the time limit is the default: {error}")
    return Draft({SCHEME_FILE: text.encode(), **files}, steps, warnings)


def _from_built_in(name: str, module: str | None, model: Path | None) -> Draft:
    text, files, *_ = read_definition(name)
    module = _checked(module or name)
    text = text.replace(f'module = "{name}"', f"module = {toml_value(module)}")
    text = text.replace(f"from {name} import", f"from {module} import")
    if not model:
        step = f"It marks as --scheme {name} does. For another edition, give `init` your --model."
        return Draft({SCHEME_FILE: text.encode(), **files}, [step], [])
    keys = f'model = "{MODEL}"  # its answers are the right ones\n'
    keys += f'like = "{name}"  # its inputs and pictures, for the hunt\n\n'
    text = re.sub(r"(?ms)^assignment = .*?(?=^\[groups)", keys, text)
    built_in, warnings = like_of(name), []
    for title, group in built_in.scheme.tested.items():
        if group.check:
            text = re.sub(rf"(?ms)^\[groups\.{title}\].*?\n\n", "", text)
            warnings.append(f"the group {title} is left out, as it has more than one right answer")
    files = {SCHEME_FILE: text.encode(), MODEL: _read_model(model)[0].encode()}
    return Draft(files | _built_in_cases(built_in), [], warnings)


def _built_in_cases(assignment: Assignment) -> Files:
    """Make cases from a random seed. The first few of each kind are public, for every group."""
    files = {}
    kinds: Counter[tuple[str, ...]] = Counter()
    for name, text in assignment.built_in_cases(secrets.randbits(64)).items():
        kind = tuple(test.group for test in assignment.tests(name, text))
        kinds[kind] += 1
        place = f"{CASES}/{PUBLIC}" if kinds[kind] <= _PUBLIC_OF_A_KIND else CASES
        files[f"{place}/{name}{Path(assignment.input_name).suffix}"] = text.encode()
    return files


def _from_model(path: Path, module: str | None) -> Draft:
    source, tree = _read_model(path)
    if not module and (path.name == MODEL or suggests_a_solution(path.name)):
        raise GraderError(f"students will not hand in {path.name}; name their file with --module")
    module = _checked(module or path.stem)
    proposal = _propose(tree)
    run = f"run = {toml_value(proposal.run)}  # Python, with the names that the model defines\n"
    scheme = f"""\
version = 2
module = {toml_value(module)}  # the file that students hand in, without .py
model = "{MODEL}"  # its answers are the right ones
# generator = "generate.py"  # makes the hunt's inputs, in place of those derived from the cases
# provided = ["data.csv"]  # laid beside every submission
# forbid = ["sorted", "numpy"]  # to use one scores 0

[groups.tests]
feed = "{proposal.feed}"  # {proposal.meaning}
{run if proposal.run else ""}\
# ignore = ["whitespace"]  # or "case", or "blank lines"
marks = 10
"""
    steps = [
        f'Check the proposed feed = "{proposal.feed}" in {SCHEME_FILE}: {proposal.meaning}.',
        f"Write cases as {CASES}/NAME.txt, and those that students may see in {CASES}/{PUBLIC}/.",
        "The hunt derives its inputs from the cases. To see what the cases miss, run"
        " `mazemark audit --scheme FOLDER`.",
    ]
    imported = sorted({statement.module.partition(".")[0] for statement in Names(tree).imports})
    warnings = [
        f"the model imports {name}.py: copy it there and list it under `provided`, or merge the two"
        for name in imported
        if name and path.with_name(f"{name}.py").is_file()
    ]
    if ">>>" in source:
        warnings.append(
            "the model's doctests are not used; to mark by them, also give it as --model"
        )
    texts = {SCHEME_FILE: scheme, MODEL: source}
    return Draft({name: text.encode() for name, text in texts.items()}, steps, warnings)


def _checked(module: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", module := module.removesuffix(".py")):
        raise GraderError(f"{module!r} is not a valid module name; give one with --module")
    return module


def _read_model(path: Path) -> tuple[str, ast.Module]:
    source = plain(read_text(path, _LARGEST_MODEL))
    if not (tree := parse(source)):
        raise GraderError(f"{path} is not Python code: it does not compile")
    return source, tree


def _propose(tree: ast.Module) -> _Proposal:
    names = Names(tree)
    used = {read.node.id for read in names.reads if not names.bindings(read)}
    used |= {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)} & {"stdin"}
    if used & {"input", "stdin"}:
        return _Proposal("stdin", "the module runs as a script, and reads the case", "")
    public = [
        node
        for node in tree.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_")
        if not node.name.endswith(("Error", "Exception"))
    ]
    functions = [node for node in public if isinstance(node, ast.FunctionDef)]
    if public and "open" not in used:
        called = (functions or public)[-1]
        meaning = f"each line of a case is a test, such as {called.name}(...)"
        return _Proposal("call", meaning, "")
    run = f"print({public[-1].name}(INPUT))" if public else "print(open(INPUT).read())"
    return _Proposal("file", "the case is a file, whose name `run` has as INPUT", run)
