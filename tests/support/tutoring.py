"""A small class with two manual groups, for the tests of tutors' pages and of what they save."""

from submissions import mazemark, write_tree

HOSTILE = "</script><img src=x onerror=\"document.title='ran'\">"
SECRET = "424242"
SCHEME = """\
version = 2
module = "sums"
model = "model.py"
groups.calls = {feed = "call", marks = 5}

[groups.style]
manual = true
marks = 2
rubric.names = {words = "Names that say nothing", marks = -1}
rubric.layout = {words = "Untidy layout", marks = -0.5}

[groups.design]
manual = true
marks = 3
rubric.loop = {words = "One clear loop", marks = 2}
"""
RIGHT = "def total(numbers):\n    t = 0\n    for n in numbers:\n        t += n\n    return t\n"
CRASHES = "def total(numbers):\n    t = 1\n    return t + numbers\n"
WRONG = RIGHT.replace("t = 0", "t = 1")
ASSIGNMENT = {
    "assignment.toml": SCHEME,
    "model.py": RIGHT,
    "cases/public/a.txt": "total([1, 2])",
    "cases/secret.txt": f"total([{SECRET}, 1])",
}
CLASS = {
    "T1/ann/sums.py": WRONG,
    "T1/bob/sums.py": f"{WRONG}# by Bob\n",
    "T1/cyd/sums.py": RIGHT,
    "T2/z5123456 Dee Vane/sums.py": f"# Dee VANE, 5123456\n# {HOSTILE}\n{CRASHES}",
}


def marked_class(folder):
    """Mark the class into `out`, and write its pages into `tutors`."""
    scheme, batch = write_tree(folder / "sums", ASSIGNMENT), write_tree(folder / "in", CLASS)
    options = "--scheme", scheme, "--layout", "tutorials/plain", "--hunt"
    mazemark("grade", batch, "--out", folder / "out", *options)
    mazemark("tutor", folder / "out", "--out", folder / "tutors")
    return folder
