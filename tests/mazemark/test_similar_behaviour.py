"""`mazemark similar --run`: copies that were reworded are found by what they compute."""

import csv
import re

import pytest

from browsing import assert_fits_a_phone
from submissions import mazemark, write_tree

STAGES = range(1, 9)
MARKUP = "<img src=x onerror=throw(1)>"
ENDING = "    return sum(numbers)\n"


def plain(quirk, ending=ENDING):
    """Return a right answer that takes a roundabout way of its own, in loops and lists."""
    stages = (
        f"    kept{n} = []\n"
        f"    for number in numbers:\n"
        f"        step{n} = (number * {n + 2} + {quirk}) % {89 + n}\n"
        f"        kept{n}.append([step{n}, {MARKUP!r}])\n"
        for n in STAGES
    )
    return f"def total(numbers):\n{''.join(stages)}{ending}"


def reworded(quirk):
    """Return the same way as `plain`, with other names, statements and types."""
    stages = (
        f"def stage_{n}(values):\n"
        f"    rest_{n} = (divmod({quirk} + v + v * {n + 1}, {89 + n})[1] for v in values)\n"
        f"    pairs_{n} = {{Pair(r{n}, {MARKUP!r}) for r{n} in rest_{n}}}\n"
        f"    return len(pairs_{n})\n"
        for n in STAGES
    )
    return (
        "from dataclasses import dataclass\n"
        "@dataclass(frozen=True)\nclass Pair:\n    rest: int\n    tag: str\n"
        f"{''.join(stages)}def total(values):\n"
        f"    for stage in {', '.join(f'stage_{n}' for n in STAGES)}:\n        stage(values)\n"
        "    return sum(values)\n"
    )


CASES = [f"total({[(n * n * case + 7 * n) % 83 for n in range(1, 13)]})" for case in range(1, 8)]
ASSIGNMENT = {
    "assignment.toml": 'version = 2\nmodule = "sums"\nmodel = "model.py"\n'
    'groups.calls = {feed = "call", marks = 5}\n',
    "model.py": f"def total(numbers):\n{ENDING}",
    "cases/all.txt": "\n".join(CASES),
}
HONEST = {f"z{quirk}": plain(quirk) for quirk in range(1, 7)}


@pytest.fixture
def behaviour(tmp_path):
    """Compare a class by running it, and return the pairs whose behaviour is at all alike."""

    def behaviour(students, *options, source=None, **changes):
        for id, code in students.items():
            write_tree(tmp_path / "in" / id, code if isinstance(code, dict) else {"sums.py": code})
        scheme = write_tree(tmp_path / "sums", ASSIGNMENT | changes)
        given = (source,) if source else (tmp_path / "in", "--scheme", scheme, "--layout", "plain")
        behaviour.out = tmp_path / "similar"
        behaviour.run = mazemark("similar", *given, "--run", "--out", behaviour.out, *options)
        behaviour.index = (behaviour.out / "index.html").read_text()
        header, *rows = csv.reader((behaviour.out / "pairs.csv").read_text().splitlines())
        assert header == ["a", "b", "score", "behaviour"]
        behaviour.code = {(a, b): float(score) for a, b, score, _ in rows}
        return {(a, b) for a, b, _, score in rows if float(score) > 0.1}

    return behaviour


def test_a_rewording_is_found_and_its_page_shows_the_values(behaviour, visit):
    assert behaviour(HONEST | {"z9876543": f"# by z9876543\n{reworded(1)}"}) == {("z1", "z9876543")}
    assert behaviour.code["z1", "z9876543"] < 0.01
    assert re.search(r"(?m)^0\.\d\d  z1, z9876543$", behaviour.run.stdout)
    page = visit(behaviour.out / "index.html")
    assert_fits_a_phone(page)
    page.click(".group a")
    numbers = [int(n) for n in re.findall(r"\d+", page.inner_text("#values pre"))]
    rows = [row.split() for row in page.locator("#values tr").all_inner_texts()]
    name, *cells = next(row for row in rows if row[0].startswith("step"))
    stage = int(name.removeprefix("step"))
    steps = ", ".join(str((n * (stage + 2) + 1) % (89 + stage)) for n in numbers)
    assert cells[:3] == ["sums.py,", "line", str(4 * stage)]
    assert re.search(r"another: \[(.*)\]", " ".join(cells))[1] in steps
    assert "does not prove copying" in page.inner_text("#values")
    assert_fits_a_phone(page)
    assert page.inner_text("main").count("9876543") > 3
    page.check("#anonymous")
    assert "9876543" not in page.inner_text("main") + page.title()


@pytest.mark.parametrize(
    "ending",
    [
        "    return 1 / 0\n",
        "    while True:\n        numbers = numbers[::-1]\n",
        "    import time\n    time.sleep(99)\n",
        "    import os\n    os._exit(3)\n",
        "    print('x' * 99_999)\n",
    ],
    ids=["crash", "loop", "sleep", "exit", "flood"],
)
def test_a_program_is_compared_as_far_as_it_ran(behaviour, ending):
    assert behaviour(HONEST | {"z1": plain(1, ending), "z7": plain(1)}) == {("z1", "z7")}


def test_what_the_model_or_the_starter_computes_counts_for_nothing(behaviour, tmp_path):
    students = HONEST | {"z7": reworded(1), "z8": reworded(2), "z9": reworded(3)}
    starter = write_tree(tmp_path, {"stub.py": plain(2, "    pass\n")}) / "stub.py"
    found = behaviour(students, "--starter", starter, **{"model.py": plain(1)})
    assert found == {("z3", "z9")}


def test_what_many_compute_counts_for_nothing_unless_they_are_one_program(behaviour):
    def with_idle_code(n):
        return plain(1) + "".join(f"def idle{k}(x): return x[{n}:{k}] * {k}\n" for k in range(30))

    assert behaviour(HONEST | {f"z{n}": with_idle_code(n) for n in (7, 8, 9)}) == set()
    assert ("z1", "z7") in behaviour(dict.fromkeys(["z8", "z9"], plain(1)))


def test_what_can_be_read_off_the_input_counts_for_nothing(behaviour):
    slices = "".join(
        f"    part{n} = numbers[{n}:]\n    for n{n} in part{n}: pass\n" for n in STAGES
    )
    code = f"def total(numbers):\n{slices}{ENDING}"
    assert behaviour(HONEST | {"z7": code, "z8": code}) == set()


def test_a_short_or_broken_program_is_said_to_be_so(behaviour):
    short = dict.fromkeys(["z7", "z8"], ASSIGNMENT["model.py"]) | {"z9": "import nothing_such\n"}
    assert behaviour(HONEST | short) == set()
    assert "3 of the 9 programs compute too little" in behaviour.run.stderr
    assert "(1 × lacks nothing_such)" in behaviour.run.stderr
    assert "z9 (lacks nothing_such)" in behaviour.index


def test_each_version_is_run(behaviour):
    versions = {"v1/sums.py": reworded(1), "final/sums.py": plain(9)}
    assert behaviour(HONEST | {"z7": versions}) == {("z1", "z7")}


def test_a_student_who_hands_in_only_the_second_module_is_run(behaviour):
    scheme = (
        ASSIGNMENT["assignment.toml"].replace('"sums"', '"first"').replace("model.py", "models")
    )
    scheme = scheme.replace("marks = 5", 'marks = 5, module = "sums", cases = "all.txt"')
    scheme += 'groups.first = {feed = "call", marks = 1, cases = "first.txt"}\n'
    first = "def one():\n    return 1\n"
    files = {"models/first.py": first, "models/sums.py": ASSIGNMENT["model.py"]}
    files |= {"cases/first.txt": "one()", "assignment.toml": scheme}
    assert behaviour(HONEST | {"z7": reworded(1)}, **files) == {("z1", "z7")}


def test_a_grading_is_run_on_its_own_tests_and_a_suite_on_its_calls(behaviour, tmp_path):
    checks = "".join(f"def test_{n}():\n    assert {case} == {n}\n" for n, case in enumerate(CASES))
    suite = write_tree(tmp_path, {"test_sums.py": f"from sums import total\n{checks}"})
    students = {f"{id}/sums.py": code for id, code in (HONEST | {"z7": reworded(1)}).items()}
    batch = write_tree(tmp_path / "in", students)
    mazemark("grade", batch, "--scheme", suite / "test_sums.py", "--out", tmp_path / "out")
    assert behaviour({}, source=tmp_path / "out") == {("z1", "z7")}


def test_the_programs_are_confined_and_their_notes_are_not_trusted(behaviour, tmp_path):
    scribbles = [b"step", b"step\0a\0b\0x\0run\x001", b"step\0a\nb\0c\x001\0run\x001"]
    scribbles.append(b"step\0a\0b\x001\0run\0-" + b"9" * 5000)
    ending = (
        f"    import os, __main__\n    for note in {scribbles}:\n"
        f"        os.write(__main__._notes, note + b'\\xff')\n"
        f"    open({str(tmp_path / 'escaped')!r}, 'w')\n"
    )
    assert behaviour(HONEST | {"z7": plain(1, ending)}) == {("z1", "z7")}
    assert "z7 (raises" not in behaviour.index
    assert not (tmp_path / "escaped").exists()


def test_running_needs_the_assignment(tmp_path):
    batch = write_tree(tmp_path / "in", {f"{id}/sums.py": code for id, code in HONEST.items()})
    run = mazemark("similar", batch, "--run", "--out", tmp_path / "similar", status=1)
    assert "give --scheme, or a grading" in run.stderr
