"""What the name of a file or a folder says about it."""

import re

_ARCHIVES = (".zip", ".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz")
_CODE = (".py", ".ipynb", ".py.txt", *_ARCHIVES)

# No word here may be a common name of a person, as "mark" is.
_LATER = "final fixed last latest new newer newest resubmission resubmit resubmitted update updated"
_EARLIER = "archive backup backups bak draft drafts old older orig original prev previous temp tmp"
_VERSIONS = "attempt copy first rev second third try v ver version"
_PARTS = """
    ass assign assignment assignments build code data doc docs example examples file files helper
    helpers homework hw lib main master my of package part parts project py python q question sample
    samples source src submission submissions submit task the untitled util utils work
"""
_HANDED_OUT = "answer answers model ref reference sol solution solutions spec starter template"
_TOOLS = """
    all autograder cases check checker conftest expected feedback grade grader grades grading index
    init marker marking marks readme results run runner script scripts setup test tester testing
    tests tools
"""
LATER, EARLIER, TOOLS = (frozenset(words.split()) for words in (_LATER, _EARLIER, _TOOLS))
VERSIONS = LATER | frozenset(_VERSIONS.split())
_GENERIC = VERSIONS | EARLIER | TOOLS | frozenset(f"{_PARTS} {_HANDED_OUT}".split())


def words(name: str) -> set[str]:
    """`finalVersion_2` has `final` and `version`."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return set(re.findall(r"[^\W\d_]+", parted.casefold()))


def is_generic(name: str, module: str) -> bool:
    """Whether it is a word for a version, a part or a tool, which no student would be called."""
    if is_number(name):  # such as v1234567
        return False
    found = words(name)
    return bool(found) and found <= _GENERIC | words(module)


def is_tool(name: str, module: str) -> bool:
    """Whether it is such as a marker keeps beside the submissions: `run`, `test_maze`, `maze`."""
    return is_generic(name, module) and words(name) <= TOOLS | words(module) and not has_digit(name)


def is_number(name: str) -> bool:
    """Whether it looks like a student number."""
    return bool(re.fullmatch(r"[A-Za-z]?[0-9]{4,}", name))


def has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))


def shape(name: str) -> str:
    """The same for all the numbers of one series: `z#` for `z51`."""
    return re.sub(r"\d+", "#", name.casefold())


def stem(file: str) -> str:
    return re.sub(r"(?i)(\.tar|\.py)?\.[^.]*$", "", file) or file


def may_be_code(file: str) -> bool:
    return file.lower().endswith(_CODE)


def is_python(file: str) -> bool:
    return file.lower().endswith(".py")


def is_zip(file: str) -> bool:
    return file.lower().endswith(".zip")


def is_module(file: str, module: str) -> bool:
    """Whether it has the right name, or a copy's, such as `Maze (1).py`."""
    name = file.lower()
    rest = name.removeprefix(module.lower())
    return rest != name and bool(re.fullmatch(r"( ?\(\d+\)|-\d+)?\.py", rest))
