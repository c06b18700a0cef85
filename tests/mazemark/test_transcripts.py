import shlex
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mazemark import GraderError
from mazemark._assignment.feeds.shell import Invocation, parse_command
from mazemark._assignment.importers import beside
from mazemark._assignment.importers.transcript import folder_of
from mazemark._util.toml import toml_value
from submissions import changed, marks_table, mazemark, write_tree

NAME = "commands_and_expected_outputs.txt"
RUN = "python3 quiz.py"


def text_of(*tests):
    return "".join(
        f"TEST {n} BEGIN\n$ {command}\x05\n{output}TEST {n} END\n\n"
        for n, (command, output) in enumerate(tests, 1)
    )


@pytest.fixture
def transcript(tmp_path):
    def transcript(*tests, files=(), text=None):
        return (
            write_tree(tmp_path / "course", {NAME: text or text_of(*tests), **dict(files)}) / NAME
        )

    return transcript


def convert(path, module):
    warnings = []
    return folder_of(path, module, warnings.append), warnings


def settings(files):
    return tomllib.loads(files["assignment.toml"].decode())


@pytest.mark.parametrize(
    ("command", "stdin"),
    [
        ("echo a   b | ", "a b\n"),
        ("echo 'a   b'|", "a   b\n"),
        ("echo '' | ", "\n"),
        ("echo | ", "\n"),
        ("echo [1, 2] (3) * | ", "[1, 2] (3) *\n"),
        ("echo '|;$x' \\; | ", "|;$x ;\n"),
        (r"echo 1\n2 | ", "1\n2\n"),
        (r"echo '1\n2' | ", "1\n2\n"),
        (r'echo -e "1\n2\t3" | ', "1\n2\t3\n"),
        (r"echo -e '1\\n2' | ", "1\\n2\n"),
        ("echo '1\r\n2' | ", "1\n2\n"),
        ("echo 1\n2 |\n", "1\n2\n"),
        ("", ""),
    ],
)
def test_what_echo_types(command, stdin):
    assert parse_command(command + RUN) == Invocation("quiz.py", (), None, stdin, ())


def test_code_arguments_and_cat():
    command = '$ python3 -c "print(\\"a;\\n\\")\nf()" 1 \'2 3\';cat a.tex b ; cat c\x05\n'
    assert parse_command(command) == Invocation(
        None, ("1", "2 3"), 'print("a;\\n")\nf()', "", ("a.tex", "b", "c")
    )


@given(st.lists(st.text("a '\"\\|;$`<\n", max_size=8), max_size=3))
def test_quoting_is_the_shells(arguments):
    assert parse_command(f"{RUN} {shlex.join(arguments)}").arguments == tuple(arguments)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "does not fit"),
        ("ls", "'ls' does not fit"),
        ("cat a | " + RUN, "only echo may stand before"),
        (f"echo | {RUN} | sort", "sort' does not fit"),
        (RUN + "; ls", "ls' does not fit"),
        (RUN + "\ncat a", "a second command"),
        ("python3 ../quiz.py", "does not fit"),
        (RUN + " < a", "'<' needs a shell"),
        ('python3 -c "$HOME"', "needs a shell"),
        ("python3 -c 'a", "never closed"),
        ("python3 -c 'f('", "not Python code"),
        ("python3 -c 'return 1'", "not Python code"),
        ("python3 -c 'from __future__ import annotations'", "not Python code"),
        pytest.param(f"python3 -c 1{'+1' * 900}", "not Python code", id="a long sum"),
        pytest.param(f"python3 -c {'a' * 100_001}", "more than 100,000 characters", id="long code"),
        ("echo -n 1 | " + RUN, "not -n"),
        (RUN + "; cat ../a", "only files in the test's folder"),
    ],
)
def test_any_other_command_is_refused_with_its_number(transcript, command, cause):
    with pytest.raises(GraderError, match=f"{NAME}, test 2: .*{cause}"):
        folder_of(transcript((RUN, "1\n"), (command, "")), None)


def test_a_transcript_becomes_a_folder(transcript):
    call = "python3 -c \"from grid import *; Grid('{}').{}()\"".format
    tests = [
        (call("g_1.txt", "show"), "a\n b"),
        (call("g_1.txt", "fail"), "Traceback (most recent call last):\n...\ngrid.Bad: No.\n"),
        (call("g_1.txt", "cut"), "grid.GridError: No.\n"),
        (call("g_1.txt", "draw"), ""),
        (call("g_1.txt", "worked_tex_output"), ""),
    ]
    drawings = ["g_1.tex", "g_1.pdf", "g_1_worked.tex", "g_1_bare.tex", "g_10.tex"]
    files = {f"Expected_output_files/{name}": name for name in drawings} | {"g_1.txt": "1"}
    folder = folder_of(transcript(*tests, files=files), None)
    assert settings(folder) == {
        "version": 2,
        "module": "grid",
        "echo": True,
        "provided": ["g_1.txt"],
        "if_imported": [],
        "groups": {"tests": {"feed": "command", "ignore": ["whitespace"], "marks": 5}},
    }
    del folder["assignment.toml"]
    assert folder == {
        "g_1.txt": b"1",
        **{f"cases/test_{n}.txt": f"{test[0]}\n".encode() for n, test in enumerate(tests, 1)},
        "cases/test_1.out": b"a\n b",
        "cases/test_2.error": b"grid.Bad: No.\n",
        "cases/test_3.error": b"grid.GridError: No.\n",
        "cases/test_4.out": b"",
        "cases/test_4.files/g_1.tex": b"g_1.tex",
        "cases/test_5.out": b"",
        "cases/test_5.files/g_1_worked.tex": b"g_1_worked.tex",
    }


@pytest.mark.parametrize(
    ("old", "new"), [("\n", "\r\n"), ("\x05", ""), ("TEST 1 BEGIN", "\ufeffTEST 1 BEGIN ")]
)
def test_it_may_be_saved_in_other_ways(transcript, old, new):
    text = text_of(("echo 1 | " + RUN, "? 1\n2\n"))
    clean = folder_of(transcript(text=text), None)
    assert folder_of(transcript(text=text.replace(old, new)), None) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("TEST 1 END", "", "test 1: no line `TEST 1 END`"),
        ("TEST 2 END", "", "test 2: no line `TEST 2 END`"),
        ("TEST 2 BEGIN", "", "test 2: no line `TEST 2 BEGIN`"),
        ("TEST 2", "TEST 1", "two tests have the number 1"),
        ("TEST", "Case", "is not a transcript"),
        ("$ ", "", "test 1: it does not begin with"),
        ("two", "Traceback (most recent call last):\n...", "test 2: its traceback does not end"),
        ("two", "cat: Traceback (most recent call last):", "test 2: its traceback does not end"),
        (" 2\x05", "\x05", "test 2: it has the same command as test 1, but different"),
    ],
)
def test_a_damaged_transcript_is_refused(transcript, old, new, message):
    text = text_of((RUN, "one\n"), (RUN + " 2", "two\n")).replace(old, new)
    with pytest.raises(GraderError, match=message):
        folder_of(transcript(text=text), None)


def test_nothing_that_gives_answers_away_is_provided(transcript):
    data = ['a "b".csv', "names/1990.txt", "results.csv", "solar.txt"]
    withheld = [
        *("quiz.py", "quiz_sol.py", "Solution.txt", "z1.outputs.txt", "z1.results.txt"),
        *("expected_a.tex", "a.tex", "b.tex", "Expected_output_files/b.tex", "run.sh", "all.zip"),
        *("class/z1/quiz.py", "class/z1/notes.txt", "out/results.sqlite", "out/page.html"),
        *(
            ".git/config",
            "__pycache__/quiz.pyc",
            "Thumbs.db",
            "names/desktop.ini",
            "commands_to_run.txt",
        ),
    ]
    files = dict.fromkeys([*data, *withheld, "stack_adt.py"], "") | {"old.txt": text_of((RUN, ""))}
    folder = folder_of(transcript((f"{RUN} results.csv; cat a.tex", "1\n"), files=files), None)
    assert settings(folder)["provided"] == data
    assert settings(folder)["if_imported"] == ["stack_adt.py"]
    assert {name for name in folder if "test_1" not in name} == {
        *data,
        "stack_adt.py",
        "assignment.toml",
    }


def test_what_is_missing_gets_a_warning(transcript):
    path = transcript(
        ("echo gone.txt | " + RUN, "? gone.txt\n"), (RUN, ""), (RUN + " 1", "Too much output\n")
    )
    assert convert(path, None)[1] == [
        "test 1 names gone.txt, which is missing",
        "test 2 expects no output and no file",
        "test 3 has lost its output, so nobody can pass; void it",
    ]


def test_of_several_modules_one_must_be_named(transcript):
    tests = [(f"python3 -c 'import math, q{n}'", "1\n") for n in (1, 2)]
    path = transcript(*tests, ("python3 main.py", "1\n"), files={"main.py": "import q2"})
    with pytest.raises(GraderError, match=r"use main, q1, q2; name .* with --module"):
        folder_of(path, None)
    with pytest.raises(GraderError, match="no command uses the module 'q3'"):
        folder_of(path, "q3")
    files, warnings = convert(path, "q2")
    assert [name for name in files if name.endswith(".txt")] == [
        "cases/test_2.txt",
        "cases/test_3.txt",
    ]
    assert warnings == ["left out, as they do not use q2: 1 of the 3 tests"]


@given(st.lists(st.integers(1, 999), min_size=1, max_size=4, unique=True), st.booleans())
def test_echo_is_as_the_outputs_show(tmp_path_factory, numbers, echo):
    tests = [
        (f"echo {n} | {RUN}", "Number: " + (f"{n}\n" if echo else "") + f"{n} gives 1{n}\n")
        for n in numbers
    ]
    path = write_tree(tmp_path_factory.mktemp("echo"), {NAME: text_of(*tests)}) / NAME
    assert settings(folder_of(path, None))["echo"] is echo


@given(st.lists(st.text()))
def test_any_name_can_stand_in_toml(names):
    assert tomllib.loads(f"names = {toml_value(names)}") == {"names": names}


def test_past_a_limit_it_is_refused(transcript, monkeypatch):
    with pytest.raises(GraderError, match="more than 1,000 tests"):
        folder_of(transcript(*[(RUN, "")] * 1001), None)
    monkeypatch.setattr(beside, "_MOST_BYTES", 1 << 20)
    with pytest.raises(GraderError, match="more than 1 MiB beside it"):
        folder_of(transcript((RUN, ""), files=dict.fromkeys("ab", "0" * 600_000)), None)


@pytest.mark.parametrize(
    ("name", "module", "tests", "errors", "drawings"),
    [
        ("roman", "roman_arabic", 80, 0, 0),
        ("sudoku", "sudoku", 56, 8, 32),
        ("frieze", "frieze", 44, 16, 14),
    ],
)
def test_the_courses_transcripts_load(shared_data, name, module, tests, errors, drawings):
    files, warnings = convert(shared_data / "transcripts" / name / NAME, None)
    assert (settings(files)["module"], warnings) == (module, [])
    assert settings(files)["groups"]["tests"]["marks"] == tests
    assert sum(name.endswith(".error") for name in files) == errors
    assert sum(".files/" in name for name in files) == drawings


SHAPES = """
from sides import SIDES
class ShapeError(Exception): pass
def draw(name):
    with open(name[:-3] + "tex", "w") as out: out.write(open(name).read().upper())
def sides(name):
    if name not in SIDES: raise ShapeError("No such shape.")
    return SIDES[name]
if __name__ == "__main__": print("It has", sides(input("Shape? ")), "sides")
"""


@pytest.mark.parametrize("through_init", [False, True])
def test_a_class_is_marked_from_it(transcript, tmp_path, through_init):
    draw = """python3 -c 'from shapes import *; draw("{}.txt")'""".format
    error = "Traceback (most recent call last):\n...\nshapes.ShapeError: No such shape.\n"
    scheme = transcript(
        ("echo kite | python3 shapes.py", "Shape? kite\nIt has 4 sides\n"),
        ("python3 -c 'import shapes; shapes.sides(0)'", error),
        (draw("a"), ""),
        (draw("b") + "; cat b.tex", "B\n"),
        files={
            "a.txt": "a",
            "b.txt": "b",
            "Expected_output_files/a.tex": "A\n",
            "sides.py": "SIDES = {'kite': 4}",
        },
    )
    if through_init:
        mazemark("init", tmp_path / "folder", "--from", scheme)
        scheme = tmp_path / "folder"
    sources = {
        "right": SHAPES,
        "spaced": changed("It has", "It\\n  has", SHAPES),
        "wording": changed("No such", "Bad", SHAPES),
        "drawing": changed("upper", "lower", SHAPES),
    }
    cohort = write_tree(tmp_path / "in", {f"{n}/shapes.py": code for n, code in sources.items()})
    run = mazemark("grade", cohort, "--scheme", scheme, "--out", tmp_path / "out")
    assert "a.txt, b.txt" in run.output
    marks = {name: float(row["mark"]) for name, row in marks_table(tmp_path / "out").items()}
    assert marks == {"right": 4, "spaced": 4, "wording": 3, "drawing": 2}


def test_the_class_and_its_marks_may_lie_beside_it(transcript, tmp_path):
    scheme = transcript(
        (RUN + " gone.txt", "1\n"), files={"in/a/quiz.py": "print(1)", "in/b/quiz.py": "print(2)"}
    )
    out = scheme.parent / "out"
    for _ in range(2):
        run = mazemark("grade", scheme.parent / "in", "--scheme", scheme, "--out", out)
        assert "test 1 names gone.txt, which is missing" in run.stderr
        assert [row["mark"] for row in marks_table(out).values()] == ["1.00", "0.00"]
    assert settings(folder_of(scheme, None))["provided"] == []


def test_an_output_that_happens_to_end_in_the_input_is_no_echo(transcript):
    tests = [(f"echo {n} | {RUN}", f"Number: Double is: {2 * n}\n") for n in (0, 3)]
    files, [warning] = convert(transcript(*tests), None)
    assert (settings(files)["echo"], "so echo is off" in warning) == (False, True)


@pytest.mark.parametrize("name", ["model.py", "q_reference.py"])
def test_a_model_beside_the_transcript_is_not_provided(transcript, name):
    assert name not in folder_of(transcript((RUN, "1\n"), files={name: "print(1)"}), None)
