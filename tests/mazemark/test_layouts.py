"""Whose file is whose, without a disk."""

import re
from collections import Counter
from random import Random

import pytest

from mazemark._intake.listing import Entry, Kind
from mazemark._lms import layouts
from mazemark._lms.layouts import Layout
from mazemark._util.errors import ListError


def read(owners, layout=None):
    """`owners` gives each path its student, or `None`. A file's content says whose it is."""
    entries = []
    for path, owner in owners.items():
        content = f"import grid, walls\nclass Maze: ...  # {owner}" if owner is not None else ""
        entries.append(Entry(tuple(path.split("/")), Kind.FILE, read=content.encode))
    return layouts.read(entries, ("maze",), layout and Layout.parse(layout))


def expanded(patterns):
    """As a shell expands braces."""
    paths = []
    for pattern in patterns.split():
        if braces := re.fullmatch(r"(.*?)\{(.*?)\}(.*)", pattern):
            before, choices, after = braces.groups()
            paths += expanded(" ".join(before + one + after for one in choices.split(",")))
        else:
            paths.append(pattern)
    return paths


def ids(patterns, layout=None):
    return " ".join(s.id for s in read(dict.fromkeys(expanded(patterns)), layout).uploads)


@pytest.mark.parametrize(
    ("patterns", "students"),
    [
        ("T1/{a,b,c}/maze.py T2/d/maze.py", "a b c d"),
        ("T1/a/maze.py T2/b/maze.py", "a b"),
        ("T1/z{1,2}.py T2/z{3,4}.py", "z1 z2 z3 z4"),
        ("T1/{ann,bo}.py T2/cy.py", "ann bo cy"),
        ("T1/z{1,2}.zip T2/z3.zip", "z1 z2 z3"),
        (
            "T1/{A_1,B_2}_assignsubmission_file_maze.py T2/C_3_assignsubmission_file/x",
            "A_1 B_2 C_3",
        ),
        ("T1/ann_1_10_maze.py T2/bo_2_11_maze.py", "ann_1 bo_2"),
        ("T1/a/maze.py T1/b/Maze.py T2/c/mine.py T2/d/src/maze.py T2/e/x.pdf", "a b c d e"),
        ("Mon/T1/{a,b}/maze.py Mon/T2/c/maze.py Tue/T3/{d,e}/maze.py", "a b c d e"),
        ("T{1,2}/maze.py T1/{a,b}/maze.py T2/{c,d}/maze.py", "a b c d"),
        ("T1/submissions/{a,b}/maze.py T2/submissions/c/maze.py", "a b c"),
        ("run.py subs/z{1,2}/maze.py", "z1 z2"),
        ("rename.py subs.zip model/maze.py cases/1.txt subs/z{1,2}/maze.py", "z1 z2"),
        ("subs/{maze,rename}.py subs/z{1,2}/maze.py", "z1 z2"),
        ("subs/{maze,z1,z2}.py", "z1 z2"),
        ("z1/src/maze.py z1/tests/test_maze.py", "z1"),
        ("z{1,2}/mine/maze.py", "z1 z2"),
        ("z1/Ass2_final/maze.py z2/myMaze/maze.py z3/z3/maze.py", "z1 z2 z3"),
        ("z1/{old,new}/maze.py z2/maze.py", "z1 z2"),
        ("ann/ann_ass2/maze.py bob/bob-maze/maze.py", "ann bob"),
        ("ann/2026-04-27/maze.py bob/28.4.2026/maze.py", "ann bob"),
        ("z{1,3}/maze.py z2/{maze,quiz1,quiz2}.py", "z1 z2 z3"),
        ("A_1_assignsubmission_file/maze.py Dan.zip", "A_1 Dan"),
        ("ann_101_8801_5001_maze.py bo_102_8802_5002_maze.py", "ann_101 bo_102"),
        ("s1/maze.py s1/parts/maze.py", "s1"),
        ("{v1234567,mark,old}/maze.py", "mark old v1234567"),
        ("z{1,2}.py z3.pdf grades.csv readme.txt run.py", "z1 z2 z3"),
        ("A_1_assignsubmission_file/maze.py z2/maze.py index.html unzip.py", "A_1 z2"),
        ("dupontmanon_1_10_maze.py manon_LATE_2_11_maze.py", "dupontmanon_1 manon_2"),
        ("anon_Zx9_10_maze.py LATE_anon_7_11_maze.py", "anon_7 anon_Zx9"),
        ("team_1_101_9001_maze.py team_2_LATE_102_9002_maze.py", "team_1_101 team_2_102"),
        ("ann_101_9001_5001234_maze.py bo_102_9002_maze.py", "ann_101 bo_102"),
    ],
)
def test_plain_cases_need_no_flag(patterns, students):
    assert ids(patterns) == students


@pytest.mark.parametrize(
    ("patterns", "readings"),
    [
        ("z1/{old,new}/maze.py z2/{draft,final}/maze.py", ["z1 z2", "draft final new old"]),
        ("z1/{old,new}/maze.py", ["z1", "new old"]),
        ("T1/{a,b}/maze.py T2/{b,c}/maze.py", ["T1 T2", "T1 b T2 b a c"]),
        ("z{1,2}/maze.py late/z{3,4}/maze.py", ["late z1 z2", "z1 z2 z3 z4"]),
        ("z{1,2}/maze.py late/z3/maze.py", ["late z1 z2", "z1 z2 z3"]),
        ("z5001/foo/maze.py z5002/bar/maze.py", ["z5001 z5002", "bar foo"]),
        ("subs/{maze,ann,bo}.py", ["subs", "ann bo"]),
        ("z5001/2026042{7,8}/maze.py", ["z5001", "20260427 20260428"]),
        ("{a,b,c}.zip late/{d,e}.zip", ["a b c late", "a b c d e"]),
        ("{a,b}/maze.py Late/b/maze.py", ["Late a b", "Late b a b"]),
        ("{a,b,c}.py more/{d,e}/maze.py", ["a b c more", "a b c d e"]),
        ("z{1,2}.py a.py z3_28_04_maze.py", ["z1 z2 z3_28", "a z1 z2 z3_28_04_maze"]),
        ("ass_2_{5001,5002}_maze.py", ["ass_2", "ass_2_5001_maze ass_2_5002_maze"]),
        ("ass_2_5001_ann.py ass_2_5002_bo.py", ["ass_2", "ass_2_5001_ann ass_2_5002_bo"]),
        ("z{1,2}_2026_1_maze.py", ["z1_2026 z2_2026", "z1_2026_1_maze z2_2026_1_maze"]),
    ],
)
def test_each_of_two_readings_has_its_flag(patterns, readings):
    with pytest.raises(ListError) as stop:
        ids(patterns)
    assert [ids(patterns, flag) for flag in flags(stop.value)] == readings


def flags(error):
    return re.findall(r"--layout (\S+)", str(error))


def test_tutorial_folders_are_noted():
    reading = read(dict.fromkeys(expanded("all/T1/{a,b}/maze.py all/T2/c/src/maze.py")))
    assert (str(reading.layout), [*reading.tutorials.values()]) == (
        "tutorials/plain",
        ["T1", "T1", "T2"],
    )


NAMES = [
    "Zoë Ng",
    "O'Neil",
    ". Rahul",
    "Mark",
    "Manon",
    "李 明",
    "Ann New",
    "a.b",
    "Late",
    "x-1 (2)",
]
NAMES += ["Bo_7_x", "Anon", "Jo Test", "J. R. Smith"]
OWN_FOLDERS = [
    *[["maze.py"]] * 6,
    ["Maze.py"],
    ["maze (1).py", "maze.py"],
    ["maze.py", "grid.py", "walls.py", "data_1_2_x.txt"],
    ["maze.py", "parts/maze.py", "test_maze.py"],
    ["src/maze.py", "tests/test_maze.py"],
    ["Assignment 2/maze.py"],
    ["old/maze.py", "new/maze.py"],
    ["stuff/maze.py"],
    ["attempt.py"],
    ["maze.ipynb"],
    ["work.zip"],
]
STRAYS = ["README.txt", "run.py", "maze.py", "grades.csv", "index.html", "cases/maze_1.txt"]


def handed_in(rng, layout, number):
    """The paths of one student's files."""
    name, files = rng.choice(NAMES), rng.choice(OWN_FOLDERS)
    flat = [file for file in files if "/" not in file] or ["maze.py"]
    plain = rng.choice([f"z{number}", f"{name.lstrip('. ')}{'abcdefghij'[number % 10]}"])
    moodle = f"{name.replace('_', ' ')}_{number}_assignsubmission_file"
    canvas = re.sub(r"\W", "", re.sub(r"_(\d+)_", r"\1", name).lower())
    canvas += rng.choice(["", "_LATE"]) + f"_{number}"
    return {
        "folders": [f"{plain}/{file}" for file in files],
        "files": [plain + rng.choice([".py", ".py", ".zip"])],
        "moodle": [f"{moodle}/{file}" for file in files],
        "flat moodle": [f"{moodle}_{file}" for file in flat],
        "canvas": [f"{canvas}_{number}{at}_{file}" for at, file in enumerate(flat)],
    }[layout]


def any_class(rng):
    layout = rng.choice(["folders", "folders", "files", "moodle", "flat moodle", "canvas"])
    wrapper = rng.choice(["", "", "subs/", "COMP9021 ass2/download/"])
    tutorials = rng.choice([[""], [""], ["T1/", "T2/"], ["Mon 9am/", "Tue/", "tut_3/"]])
    size = rng.randint(len(tutorials) + 1, 10)
    owners = {}
    for at in range(size):
        place = wrapper + (tutorials[at] if at < len(tutorials) else rng.choice(tutorials))
        owners |= {place + path: at for path in handed_in(rng, layout, 5000 + at)}
    for stray in rng.sample(STRAYS, rng.randrange(4)):
        owners[rng.choice(["", wrapper, wrapper + rng.choice(tutorials)]) + stray] = None
    return owners


def has_a_row_each(reading, owners):
    rows = [
        [entry.read().decode().partition("# ")[2] for upload in uploads for entry in upload.entries]
        for uploads in reading.uploads.values()
    ]
    sizes = Counter(str(owner) for owner in owners.values() if owner is not None)
    return sorted(rows) == sorted([owner] * size for owner, size in sizes.items())


def test_any_class_gives_one_row_for_each_student_or_stops():
    rng, stops, wrong = Random(1), 0, []
    for _ in range(4000):
        owners = any_class(rng)
        try:
            readings = [read(owners)]
        except ListError as error:
            stops += 1
            readings = [read(owners, flag) for flag in flags(error)]
        if not any(has_a_row_each(reading, owners) for reading in readings):
            wrong.append(list(owners))
    assert sorted(wrong, key=len)[:8] == []
    assert 0 < stops < 200
