"""A derived input on which right programs differ is a question, and reaches no student."""

import html
import json
import re
import shutil

import pytest

from autograders import Autograder
from mazemark import grade
from mazemark._cli.audit_marks import audit_marks
from mazemark._grading.hunting import Hunter
from mazemark._grading.opening import open_graded
from mazemark._util.errors import GraderError
from submissions import Counting, marks_table, mazemark, write_tree


def mean(expression, note=""):
    return f"def mean(xs):\n    return {expression}\n# {note}\n"


# No case has a mean that ends in a half, so they leave open how one is rounded.
MODEL, TO_EVEN = "int(sum(xs) / len(xs) + 0.5)", "round(sum(xs) / len(xs))"
DROPS_REPEATS = "round(sum(set(xs)) / len(set(xs)))"
CASES = [7], [4, 4, 4], [9, 3], [1, 8, 2], [6, 2, 9, 3], [5, 9, 3]
QUIZ = {
    "assignment.toml": 'version = 2\nmodule = "quiz"\nmodel = "model.py"\n'
    '[groups.calls]\nfeed = "call"\nmarks = 6\n',
    "model.py": mean(MODEL),
    "cases/public/all.txt": "".join(f"mean({xs})\n" for xs in CASES[:1]),
    "cases/all.txt": "".join(f"mean({xs})\n" for xs in CASES[1:]),
}
EARLY = {"ann.py": mean(MODEL), "bob.py": mean(TO_EVEN)}
LATE = {"late.py": mean(TO_EVEN, "late"), "buggy.py": mean(DROPS_REPEATS)}


def lists_in(text):
    found = re.findall(r"mean\((\[[\d, ]+\])\)", html.unescape(text))
    return list(map(json.loads, found))


def is_open(xs):
    return round(sum(xs) / len(xs)) != int(sum(xs) / len(xs) + 0.5)


def shown(out):
    """Return the inputs of the findings that feedback can read, by submission."""
    with open_graded(out) as graded:
        found = {r.submission: graded.findings(r.findings) for r in graded.rows if r.findings}
    return {who: lists_in(" ".join(f.text for f in some)) for who, some in found.items()}


def flags(out):
    return {who: row["flags"] for who, row in marks_table(out).items() if row["flags"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`early` is marked before the late batch, and `out` after it."""
    folder = tmp_path_factory.mktemp("poll")
    scheme, early = write_tree(folder / "quiz", QUIZ), write_tree(folder / "in", EARLY)
    grade(early, folder / "early", scheme=scheme, layout="plain", hunt=True)
    shutil.copytree(folder / "early", folder / "out")
    run = mazemark("grade", write_tree(folder / "late", LATE), "--out", folder / "out")
    (folder / "said").write_text(run.stdout)
    return folder


@pytest.fixture
def copy_of(folder, tmp_path):
    return lambda name: shutil.copytree(folder / name, tmp_path / name)


def test_one_program_that_differs_raises_no_question(folder):
    [xs] = shown(folder / "early")["bob"]
    assert is_open(xs)
    assert flags(folder / "early") == {"bob": "known bug"}


def test_two_programs_that_differ_from_each_other_too_raise_none(folder, tmp_path):
    sources = {f"{n}.py": mean(f"{MODEL} + {n} * (xs == [2])") for n in range(3)}
    scheme, out = folder / "quiz", tmp_path / "out"
    grade(write_tree(tmp_path / "in", sources), out, scheme=scheme, layout="plain", hunt=True)
    assert flags(out) == {"1": "known bug", "2": "known bug"}


def test_a_crowd_clears_the_right_programs_and_a_true_fault_keeps_an_example(folder):
    found = shown(folder / "out")
    [xs] = found.pop("buggy")
    assert len(set(xs)) < len(xs)
    assert not is_open(xs)
    assert found == {"ann": [], "late": [], "bob": []}
    assert flags(folder / "out") == {"buggy": "known bug"}


def test_the_lecturer_is_asked(folder, capsys):
    assert f"see `mazemark audit {folder / 'out'}`" in (folder / "said").read_text()
    assert audit_marks(folder / "out", as_json=True, trust=False)
    audit = json.loads(capsys.readouterr().out)
    assert audit["inputs_in_question"] > len(audit["questions"]) == 3
    for question in audit["questions"]:
        [xs] = lists_in(question["input"])
        assert is_open(xs)
        assert int(question["observed"]) + 1 == int(question["expected"]) == sum(xs) / len(xs) + 0.5
        assert (question["differing"], question["voters"]) == (3, 4)
    mazemark("report", folder / "out")
    assert audit["questions"][0]["input"] in (folder / "out/report/index.html").read_text()


def test_no_output_for_students_has_an_input_in_question(copy_of, tmp_path):
    out = copy_of("out")
    mazemark("report", out, "--show-cases")
    mazemark("suite", "--from", out, "--out", tmp_path / "suite")
    for target in "gradescope", "ed":
        mazemark("export", out, "--to", target, "--out", tmp_path / target, "--show-cases")
    for place in out / "report/students", *(tmp_path / n for n in ("suite", "gradescope", "ed")):
        inputs = lists_in(" ".join(p.read_text() for p in place.rglob("*") if p.is_file()))
        assert inputs
        assert not any(map(is_open, inputs))


def test_an_exported_autograder_keeps_to_the_cleared_inputs(folder, tmp_path):
    mazemark("export", folder / "out", "--to", "autograder", "--out", tmp_path / "a.zip")
    autograder = Autograder(tmp_path / "a.zip", tmp_path / "root")
    inputs = lists_in(json.dumps(autograder.mark(LATE["buggy.py"], "quiz.py")))
    assert any(len(set(xs)) < len(xs) for xs in inputs)
    assert not any(map(is_open, inputs))


def test_a_change_of_one_mark_runs_nothing(copy_of, tmp_path):
    out, adjustments = copy_of("out"), write_tree(tmp_path, {"a.csv": "submission,mark\nbob,1\n"})
    with Counting() as executor:
        assert grade(out=out, adjustments=adjustments / "a.csv", executor=executor)["bob"] == 1
    assert executor.runs == 0
    assert "no student is shown" in mazemark("grade", "--out", out).stdout


def test_a_question_lapses_with_its_crowd(copy_of):
    out = copy_of("out")
    run = mazemark("grade", "--out", out, "--clear", "late", "--clear", "buggy")
    assert "audit" not in run.stdout
    assert flags(out) == {"bob": "known bug"}


@pytest.mark.parametrize("trouble", [GraderError("the disk is full"), KeyboardInterrupt()])
def test_findings_stay_hidden_until_a_poll_is_finished(folder, copy_of, monkeypatch, trouble):
    def vote(*arguments, **options):
        raise trouble

    out = copy_of("early")
    with monkeypatch.context() as patch:
        patch.setattr(Hunter, "vote", vote)
        run = mazemark("grade", folder / "late", "--out", out, status=1)
    assert ("the disk is full" in run.stderr) == isinstance(trouble, GraderError)
    assert set(grade(out=out, hunt=False).values()) == {6}
    assert shown(out).keys() == {"ann", "bob"}
    mazemark("grade", "--out", out, "--hunt")
    assert (shown(out), flags(out)) == (shown(folder / "out"), flags(folder / "out"))


def test_a_second_hunt_that_fails_exposes_nothing_and_is_tried_again(folder, copy_of, monkeypatch):
    def hunt(hunter, files, failed, only=None, first=Hunter.hunt):
        if only is not None:
            raise GraderError("the disk is full")
        return first(hunter, files, failed)

    out = copy_of("out")
    with monkeypatch.context() as patch:
        patch.setattr(Hunter, "hunt", hunt)
        mazemark("grade", "--out", out, "--rerun", "buggy", status=1)
    assert (shown(out)["buggy"], flags(out)) == ([], {"buggy": "run failed"})
    mazemark("grade", "--out", out)
    assert shown(out) == shown(folder / "out")


def test_a_lecturers_generator_is_not_put_to_the_class(tmp_path):
    files = QUIZ | {
        "assignment.toml": 'generator = "generate.py"\n' + QUIZ["assignment.toml"],
        "generate.py": "def generate(random, size):\n    return 'mean([2, 3])'",
    }
    programs = write_tree(tmp_path / "in", {f"{n}.py": mean(TO_EVEN, n) for n in "abc"})
    scheme = write_tree(tmp_path / "quiz", files)
    grade(programs, tmp_path / "out", scheme=scheme, layout="plain", hunt=True)
    assert flags(tmp_path / "out") == dict.fromkeys("abc", "known bug")
