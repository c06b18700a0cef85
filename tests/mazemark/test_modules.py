"""Assignments of several modules, or of one in a package: whose files are whose, and where."""

import os

import pytest

from mazemark._intake.gathering import own_files
from mazemark._intake.hand_in import hand_in_from_folder
from mazemark._intake.listing import listing
from mazemark._lms.cohort import Cohort
from submissions import write_tree, zipped

MODULES = "plates", "fuel", "shapes.circle"
PATHS = "plates.py", "fuel.py", "shapes/circle.py"
FLAT = "plates.py", "fuel.py", "circle.py"
NESTED = "plates/plates.py", "fuel/fuel.py", "shapes/circle.py"
ALL = {path: f"# {path}".encode() for path in PATHS}


def named(pattern, paths=PATHS):
    """The three modules, under other paths."""
    return dict(zip(map(pattern.format, paths), ALL.values(), strict=True))


@pytest.fixture
def cohort(tmp_path):
    """Each student's hand-in. The files are given oldest first."""

    def cohort(files, modules=MODULES, seconds_apart=60):
        source = write_tree(tmp_path / "in", files)
        for age, name in enumerate(files):
            os.utime(source / name, (1.7e9 + seconds_apart * age,) * 2)
        with listing(source, ()) as entries:
            return {work.student.id: work for work in Cohort(entries, modules, None, None)}

    return cohort


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (named("ann/{}"), "ann"),
        (named("ann/{}") | named("bo/src/{}"), "ann bo"),
        (named("ann/{}", NESTED), "ann"),
        (named("z1/{}", NESTED) | named("z2/{}", NESTED) | named("z3/{}"), "z1 z2 z3"),
        (named("T1/ann/{}") | named("T1/bo/{}", NESTED) | named("T2/cy/{}"), "ann bo cy"),
        ({"ann.zip": zipped(ALL), "bo.zip": zipped(named("work/{}", NESTED))}, "ann bo"),
        (named("A_1_assignsubmission_file/{}", FLAT), "A_1"),
        (named("A_1_assignsubmission_file_{}", FLAT), "A_1"),
        (named("ann_1_9{}", ["1_plates.py", "2_fuel-1.py", "3_circle.py"]), "ann_1"),
    ],
)
def test_each_layout_gives_the_paths_that_the_modules_need(cohort, files, students):
    found = {id: (work.files, work.flags, work.note) for id, work in cohort(files).items()}
    assert found == dict.fromkeys(students.split(), (ALL, [], ""))


@pytest.mark.parametrize("modules", [("plates", "fuel"), ("q1", "q2"), ("p1001", "p1002")])
@pytest.mark.parametrize("pattern", ["{}.py", "{0}/{0}.py"])
@pytest.mark.parametrize(("folder", "students"), [("ann/", ["ann"]), ("T1/", ["T1"]), ("", [])])
def test_modules_are_never_students(cohort, modules, pattern, folder, students):
    assert list(cohort({folder + pattern.format(m): "" for m in modules}, modules)) == students


def test_any_module_may_be_missing(cohort):
    found = cohort({"z1/fuel.py": "", "z2/circle.py": "", "z3/mine.py": "", "z4.py": ""})
    none = "no plates.py or fuel.py or shapes/circle.py among"
    assert {id: (work.files, work.flags, work.note) for id, work in found.items()} == {
        "z1": ({"fuel.py": b""}, [], "no plates.py or shapes/circle.py"),
        "z2": ({"shapes/circle.py": b""}, [], "no plates.py or fuel.py"),
        "z3": (None, ["missing"], f"{none} mine.py"),
        "z4": (None, ["missing"], f"{none} z4.py"),
    }


def test_a_module_that_is_not_read_gets_no_zero(cohort):
    found = cohort({f"{id}.ipynb": "" for id in ("z1/fuel", "z2/notes")} | named("z2/{}"))
    assert [work.is_unreadable for work in found.values()] == [True, False]
    assert cohort({"z1/plates.py": ""})["z1"].is_unreadable


def test_the_newest_copy_of_each_module_is_marked(cohort):
    work = cohort(named("z1/{}") | {"z1/fuel (1).py": "new", "z1/old/plates.py": ""})["z1"]
    assert (work.files["fuel.py"], work.files["plates.py"]) == (b"new", ALL["plates.py"])
    assert work.flags == ["doubled", "misnamed"]
    assert "fuel (1).py was marked as fuel.py" in work.note


def test_versions_of_one_age_are_not_mixed(cohort):
    files = {"v1/plates.py": "1", "v2/fuel.py": "2", "v2/plates.py": "2", "v1/fuel.py": "1"}
    files = {f"A_1_assignsubmission_file/{name}": text for name, text in files.items()}
    assert cohort(files, seconds_apart=1)["A_1"].files == {"plates.py": b"2", "fuel.py": b"2"}


def test_each_modules_folder_brings_its_own_files(cohort):
    names = "plates/plates.py", "plates/a.txt", "fuel/fuel.py", "fuel/a.txt", "fuel/b.txt"
    work = cohort({f"z1/{name}": name for name in names}, ("plates", "fuel"))["z1"]
    assert list(work.files) == ["a.txt", "b.txt", "fuel.py", "plates.py"]
    assert (work.files["a.txt"], work.note) == (b"plates/a.txt", "left out: fuel/a.txt")


def test_modules_of_one_name_are_told_apart_by_their_packages(cohort):
    files = {"z1/a/util.py": "a", "z1/b/util.py": "b", "z2/util.py": ""}
    found = cohort(files, ("a.util", "b.util"))
    assert found["z1"].files == {"a/util.py": b"a", "b/util.py": b"b"}
    assert found["z2"].flags == ["missing"]


def test_one_module_in_a_package(cohort):
    files = {"z1/shapes/circle.py": "1", "z1/circle.py": "", "z2.py": "2"}
    found = cohort(files, ("shapes.circle",))
    assert found["z1"].files == {"shapes/circle.py": b"1", "circle.py": b""}
    assert found["z2"].files == {"shapes/circle.py": b"2"}


def test_an_oversized_hand_in_keeps_its_packages_whole(cohort):
    code = {"fuel.py": "import parts", "shapes/circle.py": "", "shapes/base.py": ""}
    code |= {"parts/deep/plugin.py": "import helper", "helper.py": ""}
    files = code | {f"old/{number}.py": "" for number in range(250)}
    work = cohort({f"z1/{name}": text for name, text in files.items()})["z1"]
    assert (work.files.keys(), work.flags) == (code.keys(), ["oversized"])


@pytest.mark.parametrize("paths", [PATHS, FLAT, NESTED])
@pytest.mark.parametrize("which", range(3))
def test_any_module_may_be_named_on_the_command_line(tmp_path, monkeypatch, paths, which):
    file = write_tree(tmp_path, named("{}", paths)) / paths[which]
    monkeypatch.chdir(file.parent)
    assert own_files(file.relative_to(file.parent), MODULES).files == ALL


def test_a_file_of_another_name_on_the_command_line_is_the_main_module(tmp_path):
    write_tree(tmp_path, named("{}", ["attempt.py", *PATHS[1:]]))
    assert own_files(tmp_path / "attempt.py", MODULES).files == ALL


def test_only_the_modules_folders_are_searched_beside_a_modules_own(tmp_path):
    write_tree(tmp_path, {"plates/plates.py": "", "bo/fuel.py": ""})
    assert list(own_files(tmp_path / "plates/plates.py", MODULES).files) == ["plates.py"]


def test_one_students_folder_is_never_taken_for_a_class(tmp_path):
    folder = write_tree(tmp_path / "in", {"ann/maze.py": "", "bo/maze.py": ""})
    assert hand_in_from_folder(folder, ("maze",)).flags == ["doubled"]
    (tmp_path / "empty").mkdir()
    assert hand_in_from_folder(tmp_path / "empty", ("maze",)).flags == ["missing"]
