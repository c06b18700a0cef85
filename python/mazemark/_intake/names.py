"""What the name of a file or a folder says about it."""

import re
from functools import lru_cache

from .modules import Modules, is_one_of_several

_ARCHIVES = (".zip", ".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz")
_CODE = (".py", ".ipynb", ".py.txt", *_ARCHIVES)

# No word here may be a common name of a person, as "mark" is.
_LATER = "final fixed last latest new newer newest resubmission resubmit resubmitted update updated"
_EARLIER = "archive backup backups bak draft drafts old older orig original prev previous temp tmp"
_VERSIONS = "attempt copy first rev second third try v ver version"
_WHOLES = """
    ass assign assignment assignments code homework hw master my project submission submissions
    submit work
"""
_PARTS = """
    build data doc docs example examples file files helper helpers lib main of package part parts py
    python q question sample samples source src task the untitled util utils
"""
_HANDED_OUT = "answer answers model ref reference sol solution solutions spec starter template"
_TOOLS = """
    all autograder cases check checker conftest expected feedback grade grader grades grading index
    init marker marking marks readme results run runner script scripts setup test tester testing
    tests tools
"""
_PILES = "email emailed extension extensions extra late lates other others resubmissions special"
EARLIER, TOOLS = frozenset(_EARLIER.split()), frozenset(_TOOLS.split())
WHOLES = frozenset(f"{_LATER} {_VERSIONS} {_WHOLES}".split())
"""Words in the name of a folder that holds the whole work, or a version that may be the last."""
_GENERIC = WHOLES | EARLIER | TOOLS | frozenset(f"{_PARTS} {_HANDED_OUT}".split())


def words(*names: str) -> set[str]:
    """Split names into lower-case words: `finalVersion_2` gives `final` and `version`."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(names))
    return set(re.findall(r"[^\W\d_]+", parted.casefold()))


@lru_cache(1 << 12)  # guessing a layout asks about each name many times
def is_generic(name: str, modules: Modules) -> bool:
    """Return whether the name suits a version, a part or a tool, and so is not a student's."""
    if is_one_of_several(name, modules):
        return True
    if is_number(name):  # such as v1234567
        return False
    found = words(name)
    is_date = bool(re.search(r"\d{4}[-_.]\d\d?[-_.]\d|\d[-_.]\d\d?[-_.]\d{4}", name))
    return (bool(found) or is_date) and found <= _GENERIC | words(*modules)


def is_pile(name: str) -> bool:
    """Return whether a marker would give this name to a folder of late or emailed work."""
    return not words(name).isdisjoint(_PILES.split()) and words(name) <= {*_PILES.split(), *WHOLES}


def adds_nothing(name: str, to: str, modules: Modules) -> bool:
    """Return whether `name` is only `to` and generic words, as `ann_ass2` is for `ann`."""
    rest = re.sub(rf"(?i)(?<![^\W_]){re.escape(to)}(?![^\W_])", "", name) if to in name else name
    return not rest or is_generic(rest, modules)


def is_tool(name: str, modules: Modules) -> bool:
    """Return whether the name suits a marker's own file, such as `run`, `test_maze` or `maze`."""
    return (
        is_generic(name, modules) and words(name) <= TOOLS | words(*modules) and not has_digit(name)
    )


def is_number(name: str) -> bool:
    """Return whether the name looks like a student number."""
    return bool(re.fullmatch(r"[A-Za-z]?[0-9]{4,}", name))


def is_in_series(name: str) -> bool:
    """Return whether the name is a number of any length, perhaps after a letter, as `z1` is."""
    return bool(re.fullmatch(r"[A-Za-z]?[0-9]+", name))


def could_be_a_date(name: str) -> bool:
    return bool(re.fullmatch(r"20\d\d(0[1-9]|1[0-2])[0-3]\d", name))


def has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))


def shape(name: str) -> str:
    """Return the pattern that a series of numbers shares, such as `z#` for `z51`."""
    return re.sub(r"\d+", "#", name.casefold())


def stem(file: str) -> str:
    return re.sub(r"(?i)(\.tar|\.py)?\.[^.]*$", "", file) or file


def may_be_code(file: str) -> bool:
    return file.lower().endswith(_CODE)


def is_python(file: str) -> bool:
    return file.lower().endswith(".py")


def is_zip(file: str) -> bool:
    return file.lower().endswith(".zip")


def is_typed_in(file: str) -> bool:
    """Return whether the file holds text or a link that was typed into Moodle or Canvas."""
    return file.endswith(("onlinetext.html", "_text.html", "_link.html"))


def spellings(name: str) -> set[str]:
    """Return a name from a zip, and what it was if its UTF-8 was misread as code page 437."""
    try:
        return {name, name.encode("cp437").decode("utf-8")}
    except UnicodeError:
        return {name}
