"""Finding copied work. The innocent programs are modules of this project's own."""

import csv
import json
import re
from pathlib import Path
from random import Random

import pytest

import mazemark as package
from disguises import DISGUISES, broken, in_every_way, part_in, renamed, rewritten, split
from mazemark._similar.programs import read_program
from submissions import (
    CORRECT,
    changed,
    cohort,
    marks_table,
    mazemark,
    snapshot,
    write_tree,
    zipped,
)

SOURCE = Path(package.__file__).parent
NAMES = "_util/times", "_lms/roster", "_assignment/importers/transcript", "_core/scratch"
HONEST = {f"z{n}": (SOURCE / f"{name}.py").read_text() for n, name in enumerate(NAMES, 1)}
CLASS = HONEST | {"z5": CORRECT}
NOTEBOOK = {"nbformat": 4, "cells": [{"cell_type": "code", "source": CORRECT, "metadata": {}}]}


@pytest.fixture
def similar(tmp_path):
    """The scores by pair, from a source or from each student's code or files."""

    def similar(source, *options, status=0):
        if isinstance(source, dict):
            for id, code in source.items():
                files = code if isinstance(code, dict) else {"maze.py": code}
                write_tree(tmp_path / "in" / id, files)
            source = tmp_path / "in"
        similar.out = tmp_path / "similar"
        similar.run = mazemark("similar", source, "--out", similar.out, *options, status=status)
        if status:
            return similar.run.stderr
        header, *rows = csv.reader((similar.out / "pairs.csv").read_text().splitlines())
        scores = [float(score) for _, _, score in rows]
        assert header == ["a", "b", "score"]
        assert scores == sorted(scores, reverse=True)
        assert 0 <= scores[-1] <= scores[0] <= 1
        return {(a, b): float(score) for a, b, score in rows}

    return similar


WAYS = DISGUISES | {"split": split, "broken": broken, "every way": in_every_way}
WAYS["rewritten"] = lambda code, random: in_every_way(rewritten(code, random), random)


@pytest.mark.parametrize("way", WAYS)
def test_each_copy_stands_far_above_each_innocent_pair(similar, way):
    copies = {f"z1{id[1:]}": WAYS[way](code, Random(id)) for id, code in CLASS.items()}
    scores = similar(CLASS | copies)
    of_copies = [scores.pop((id, f"z1{id[1:]}")) for id in CLASS]
    assert min(of_copies) > (0.3 if way == "rewritten" else 0.5)
    assert max(scores.values()) < 0.05
    assert "5 groups to look at" in similar.run.stdout


def test_two_copies_with_junk_of_their_own_match_without_their_source(similar):
    copies = {f"z1{seed}": in_every_way(CORRECT, Random(seed)) for seed in range(2)}
    assert similar(HONEST | copies)["z10", "z11"] > 0.5


@pytest.mark.parametrize("seed", range(4))
def test_a_copied_part(similar, seed):
    scores = similar(CLASS | {"z1": part_in(HONEST["z1"], CORRECT, Random(seed), 0.3)})
    assert scores.pop(("z1", "z5")) > 0.1 > 0.03 > max(scores.values())


def test_the_starter_is_subtracted(tmp_path, similar):
    with_starter = HONEST | {id: CORRECT + HONEST[id] for id in ("z1", "z2")}
    assert similar(with_starter)["z1", "z2"] > 0.3
    starter = write_tree(tmp_path, {"start/maze.py": CORRECT, "s.zip": zipped({"a/m.py": CORRECT})})
    for path in "start", "start/maze.py", "s.zip":
        assert similar(with_starter, "--starter", starter / path)["z1", "z2"] < 0.01


def test_what_all_share_counts_for_little(similar):
    assert max(similar({id: CORRECT + code for id, code in HONEST.items()}).values()) < 0.2


def test_an_archive_is_compared_with_the_class_alone(tmp_path, similar):
    past = cohort(tmp_path / "2025", z7=renamed(CORRECT, Random(1)), z8=CORRECT)
    public = write_tree(tmp_path, {"public.py": HONEST["z2"]}) / "public.py"
    scores = similar(CLASS, "--archive", past, "--archive", public)
    assert {pair for pair, score in scores.items() if score > 0.9} == {
        ("z5", "2025/z7"),
        ("z5", "2025/z8"),
        ("z2", "public.py"),
    }
    assert all(a in CLASS for a, _ in scores)
    assert len(scores) == 10 + 5 * 3
    assert "z5, 2025/z7, 2025/z8" in similar.run.stdout


def test_short_programs_are_in_no_group(similar):
    short = "def f(x):\n    return sorted(set(x))[::-1]\n"
    assert similar({"z1": short, "z2": short, "z3": CORRECT})["z1", "z2"] < 0.25
    assert "2 of the 3 programs are too short to tell" in similar.run.stderr
    assert "Too short to tell" in (similar.out / "pairs/1.html").read_text()


def test_a_program_of_many_short_functions(similar):
    lines = [f"def f{n}(a, b):\n    return a[{n}:] + [b * {n + 1}]\n" for n in range(16)]
    copy = Random(1).sample(lines, len(lines))
    assert similar(HONEST | {"z5": "".join(lines), "z6": "".join(copy)})["z5", "z6"] == 1


def test_a_flat_export_of_another_assignment_with_nothing_run(tmp_path, similar):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    files = {f"{who}_assignsubmission_file_quiz.py": trap + CORRECT for who in ("Al B_1", "Cy D_2")}
    assert list(similar(write_tree(tmp_path, {"m.zip": zipped(files)}) / "m.zip").values()) == [1]
    assert not (tmp_path / "ran").exists()


def test_files_with_no_module_among_them_are_compared_too(similar):
    files = {name.replace("maze", "main"): code for name, code in split(CORRECT, Random(1)).items()}
    assert similar(CLASS | {"z6": files})["z5", "z6"] > 0.9


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_file_as_windows_saves_it(similar, encoding):
    saved = f"'Zoé'\n{CORRECT}".replace("\n", "\r\n").encode(encoding)
    assert similar(CLASS | {"z6": saved})["z5", "z6"] == 1


def test_python_2_is_compared_line_by_line(similar):
    old = re.sub(r"(?m)^( +)(def .*:)$", r"\1\2\n\1    print 'in'", CORRECT)
    assert similar(CLASS | {"z6": old})["z5", "z6"] > 0.8
    assert "z6: maze.py does not parse, so it is compared line by line" in similar.run.stderr


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("x = 1\n" * 100_000, "it has more than 512 KiB"),
        ("x = " + "(" * 500 + ")" * 500, "it is nested too deeply"),
        ("x = " + "+".join("y" * 2_000), "it is nested too deeply"),
        ("x = " + "-" * 100_000 + "1", "it is nested too deeply"),
        ("".join(" " * depth + "if x:\n" for depth in range(200)), "it is nested too deeply"),
        ("a b\n" * 100_000, "too much of it does not parse"),
        (CORRECT.encode("utf-16"), "no line of it is Python in UTF-8"),
    ],
    ids=range(7),
)
def test_a_huge_deep_or_unreadable_file_is_passed_over(similar, code, why):
    scores = similar(CLASS | {"z6": code, "z7": {"maze.py": CORRECT, "data.py": code}})
    assert (scores["z5", "z7"], ("z5", "z6") in scores) == (1, False)
    for text in similar.run.stderr, (similar.out / "index.html").read_text():
        assert f"z6: maze.py is skipped: {why}" in text


def test_any_damage_to_a_file_leaves_it_readable():
    random = Random(1)
    for _ in range(40):
        content = bytearray(CORRECT.encode())
        for _ in range(random.randrange(1, 30)):
            content[random.randrange(len(content))] = random.choice(b"\0\r\n\t\f\\\"'([:; #\xff")
        program = read_program({"a.py": bytes(content)}, lambda note: None)
        assert 10 < len(program.steps) <= program.steps["last"].max() <= len(content.splitlines())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "there are not two programs to compare"),
        (["--archive", "empty"], "holds no code"),
        (["--starter", "empty"], "holds no .py file"),
        (["--starter", "wide.py"], "in the starter, wide.py is skipped"),
        (["--out", "in"], "in is among what is read"),
    ],
)
def test_refusals(tmp_path, monkeypatch, similar, options, message):
    monkeypatch.chdir(
        write_tree(tmp_path, {"empty/z9/a.txt": "", "wide.py": CORRECT.encode("utf-16")})
    )
    assert message in similar({"z1": CORRECT}, *options, status=1)
    assert not similar.out.exists()


@pytest.mark.parametrize("name", ["index.html", "pairs.csv", "pairs/1.html"])
def test_only_its_own_files_are_overwritten(tmp_path, similar, name):
    write_tree(tmp_path, {f"similar/{name}": "mine"})
    assert "a folder of its own" in similar(CLASS, status=1)


def test_a_stub_is_subtracted_though_nothing_reads_it_yet(tmp_path, similar):
    lines = [f"    a{n} = sorted(x[{n}:], key=len)[{n + 1}] * len(x[{n}])\n" for n in range(14)]
    stub = "def f(x):\n" + "".join(lines)
    names = [f"a{n}" for n in range(14)]
    done, other = (f"{stub}    return {sign.join(names)}\n" for sign in ",+")
    starter = write_tree(tmp_path, {"stub.py": stub}) / "stub.py"
    scores = similar(
        HONEST | {"z1": done + HONEST["z1"], "z2": other + HONEST["z2"]}, "--starter", starter
    )
    assert scores["z1", "z2"] < 0.01
    similar(
        dict.fromkeys(["z1", "z2"], done + CORRECT), "--starter", starter
    )  # into the same folder
    page = (similar.out / "pairs/1.html").read_text()
    assert page.count("<span>    a7 = sorted(") == 2


def test_archives_of_one_name_and_a_repository(tmp_path, similar):
    files = {f"{year}/subs/z7/maze.py": CORRECT for year in (2023, 2024)}
    files |= {f"repo/Assignment1/q{n}.py": f"x = {n}" for n in (1, 2)}
    write_tree(tmp_path, files | {"repo/Assignment2/maze.py": CORRECT, "repo/quiz/quiz_1.py": "z"})
    options = [f"--archive={tmp_path / name}" for name in ("2023/subs", "2024/subs", "repo")]
    copies = {b for (_, b), score in similar(CLASS, *options).items() if score > 0.9}
    assert copies == {"2023/subs/z7", "2024/subs/z7", "repo/Assignment2/maze.py"}


def test_students_zips_of_any_module(tmp_path, similar):
    files = {f"{id}.zip": zipped({"quiz.py": code, f"{id}.py": ""}) for id, code in CLASS.items()}
    files["z6.zip"] = zipped({"main.py": CORRECT, "util.py": "x = 1"})
    assert similar(write_tree(tmp_path / "zips", files))["z5", "z6"] == 1


def test_padding_does_not_crowd_out_the_module(similar):
    padding = {f"a{n}.py": f"#{n}".ljust((1 << 19) - 99) for n in range(2)}
    assert (
        similar(CLASS | {"z6": padding | {"maze.py": CORRECT}}, "--layout=plain")["z5", "z6"] == 1
    )


def test_a_class_of_copies_is_not_called_short(similar):
    similar({f"z1{n}": CORRECT for n in range(12)} | {"z1": HONEST["z1"]})
    assert "12 of the 13 programs have nearly all their code in common" in similar.run.stderr
    assert "too short" not in similar.run.stderr


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("if g[i] == 2 or 3 == g[i]: f(1)", "if g[i] in (2, 3): f(1)"),
        ("if g[i] != 2 and g[i] != 3: f(1)", "if g[i] not in [3, 2]: f(1)"),
        ("f(g[i] + 3, 2)", "BOTH = 3\nUP, DOWN = 1, 2\nf(g[i] + BOTH, DOWN)"),
        ("g.append(f(range(i - 1), []))", "g.extend([f(range(0, i + -1, 1), list())])"),
        ("if g[i][j] > 2: f(1)", "big = g[i][j] > 2\nif not big: f(1)"),
        ("f(g[i][j + 1])", "def at(a, b, c): return a[b][c]\nf(at(g, i, j + 1))"),
        ("def f(g, i): return g[i]", "i = 0\ndef f(g, i): return g[i]"),
    ],
)
def test_two_ways_to_say_one_thing_have_one_shape(one, other):
    a, b = (read_program({"a.py": code.encode()}, print).steps["shape"] for code in (one, other))
    assert set(a) <= set(b)


def quiz(number, statements=22):
    """Return a program of so many statements, few of which are in another's."""
    random = Random(number)
    lines = (
        f"    x = {random.choice(['max', 'min'])}(x[{random.randrange(99)}:], y * {n})\n"
        for n in range(statements - 1)
    )
    return f"def f(x, y):\n{''.join(lines)}    return x\n"


@pytest.mark.parametrize(("sharing", "size"), [(20, 100), (4, 12), (6, 12)])
def test_a_program_that_many_hand_in_makes_a_group(similar, sharing, size):
    copies = {f"z{n}": renamed(quiz(0), Random(n)) for n in range(sharing)}
    similar(copies | {f"z{n}": quiz(n) for n in range(sharing, size)})
    assert f"Group 1: {sharing} programs" in (similar.out / "index.html").read_text()
    assert "1 group to look at" in similar.run.stdout
    assert "too short" not in similar.run.stderr


def test_a_pair_that_stands_apart_is_named_and_no_other(similar):
    honest = {f"z{n}": quiz(n, 60) for n in range(8)}
    assert max(similar(honest).values()) < 0.005
    assert similar.run.stdout.startswith("No pair stands out\n")
    assert 0.1 < similar({"z1": honest["z1"] + quiz(2, 13)})["z1", "z2"] < 0.25
    assert "z1, z2: far above the rest" in similar.run.stdout


def test_identical_files_are_said_to_be_so_unless_they_are_the_starter(tmp_path, similar):
    code = "# A note.\n" * 30 + quiz(1, 6)
    assert 0.25 < similar(HONEST | {"z6": code, "z7": code})["z6", "z7"] < 1
    assert "Identical files: z6, z7" in similar.run.stdout
    assert "too short or too common to tell, so they" in (similar.out / "index.html").read_text()
    similar({}, "--starter", write_tree(tmp_path, {"stub.py": code}) / "stub.py")
    assert "Identical" not in similar.run.stdout


def test_comments_that_only_one_pair_has_are_evidence(tmp_path, similar):
    one, other = "we go trough all the nieghbours of a cell", "this dosnt work if the maze is emtpy"
    usual = (
        "# Insert your code here, below this line\nx = 1\n# Do not change anything under this one\n"
    )
    students = {id: code + usual for id, code in (CLASS | {"z6": quiz(1), "z7": quiz(2)}).items()}
    additions = {
        ("z1", "z2"): ("", f"\n# {one}\nx = 2  # {other}\n"),
        ("z3", "z4"): (f"# a {one}\n\n# a {other}\n", ""),  # above the code
        ("z5", "z6"): ("", f"\n# b {one}\n# b {other}\n"),  # one comment
        ("z6", "z7"): ("", f"x = '# c {one}'\nx = '''\n# c {other}'''\n"),
    }
    for ids, (above, below) in additions.items():
        students |= {id: above + students[id] + below for id in ids}
    similar(students)
    assert "Comments that" not in similar.run.stdout
    assert any(
        other in page.read_text().partition('class="sides"')[0]
        for page in (similar.out / "pairs").iterdir()
    )
    similar({}, "--starter", write_tree(tmp_path, {"stub.py": "pass\n"}) / "stub.py")
    assert re.findall("Comments that nobody else has: (.*)", similar.run.stdout) == ["z1, z2"]


@pytest.mark.parametrize(
    "files",
    [
        {"bo/v1/maze.py": CORRECT, "bo/final/maze.py": quiz(1)},
        {"bo/maze.py": quiz(1), "bo/maze.ipynb": json.dumps(NOTEBOOK)},
        {"bo/maze.ipynb": json.dumps(NOTEBOOK)},
        {"bo/maze.py": quiz(1), "bo/draft.ipynb": json.dumps(NOTEBOOK)},
        {"bo/old/maze_old.py": CORRECT, "bo/final/maze.py": quiz(1)},
        {"bo/v1/maze.py": "import h", "bo/v1/h.py": CORRECT, "bo/final/maze.py": "import h"},
    ],
    ids=["folder", "notebook beside", "notebook", "draft", "another name", "helper"],
)
def test_every_version_is_compared(tmp_path, similar, files):
    write_tree(tmp_path / "in", files)
    assert similar(CLASS, "--layout", "plain")["bo", "z5"] > 0.9


def test_an_earlier_upload_to_canvas_is_compared(tmp_path, similar):
    files = {f"{id}_{n}_{n}0_maze.py": code for n, (id, code) in enumerate(CLASS.items(), 1)}
    files |= {"bo_7_70_maze.py": CORRECT, "bo_7_71_maze-1.py": quiz(1)}
    scores = similar(write_tree(tmp_path / "in", files), "--layout", "canvas")
    assert len(scores) == 15
    assert [score > 0.9 for score in scores.values()][:2] == [True, False]


def test_a_grading_has_the_versions_of_earlier_batches(tmp_path, graded, similar):
    graded(cohort(tmp_path / "in", z1=CORRECT, z2=renamed(CORRECT, Random(1))))
    graded(cohort(tmp_path / "later", z2=quiz(1)))
    assert similar(tmp_path / "out")["z1", "z2"] > 0.9


def test_a_gradebook_gives_its_rare_faults_and_does_not_change(tmp_path, graded, similar):
    wrong = changed("len(gated)", "len(set(gated))")
    batch = cohort(tmp_path / "in", z1=wrong, z2=renamed(wrong, Random(1)), z3=CORRECT)
    before = graded(batch, "--hunt"), snapshot(tmp_path / "out")
    assert similar(tmp_path / "out")["z1", "z2"] == 1
    pages = [(similar.out / f"pairs/{number}.html").read_text() for number in (1, 2, 3)]
    assert ["Rare faults in common: 1" in page for page in pages] == [True, False, False]
    assert (marks_table(tmp_path / "out"), snapshot(tmp_path / "out")) == before


def test_the_pages_link_each_match_and_keep_text_as_text(similar, visit):
    markup = "</pre><script>throw 1</script>\x1b"
    original = f"# {markup}\n" + changed('"no gate"', repr(markup))
    names = "=<b>1", "<img src=x onerror=throw(2)>2"
    copy = in_every_way(original, Random(1))
    scores = similar(HONEST | dict(zip(names, [original, copy], strict=True)), "--layout", "plain")
    assert set(next(iter(scores))) == {"'=<b>1", names[1]}
    page = visit(similar.out / "index.html")
    assert all(name in page.locator(".group").text_content() for name in names)
    page.click(".group a")
    assert "# </pre><script>throw 1</script>\\x1b" in page.locator(".sides").text_content()
    for number in 1, page.locator(".matches tr").count() - 1:
        for side in "ab":
            line = page.locator(f"#{side}{number}")
            pane = page.locator(".pane", has=line).bounding_box()
            assert pane["y"] <= line.bounding_box()["y"] < pane["y"] + pane["height"]
        page.locator(".matches a").last.click()
    counts = re.findall(r"(\d+) of (\d+) statements", page.locator(".sides").text_content())
    assert max(int(matched) / int(all) for matched, all in counts) > 0.7
