"""What a submission chooses must not carry a secret case out, nor act as anything but text."""

import re
import subprocess
from types import SimpleNamespace

import pytest

from mazemark._feedback import reproduction
from submissions import mazemark, write_tree

FIRST_ROW = (
    "class Maze:\n    def __init__(self, name):\n        row = open(name).read().split()[0]\n"
)
AT_LINE = "        exec(compile(chr(10) * (int(row) - 1) + '1 / 0', __file__, 'exec'))\n"
SPIES = {
    "a line that the file lacks": FIRST_ROW + AT_LINE,
    "a line of padding": FIRST_ROW + AT_LINE + "\n#\n" * 10_000,
    "a part of a word": FIRST_ROW + "        raise type('E' + row, (Exception,), {})  # xE111109",
}


def published(tmp_path):
    """The text of every page and export that students get."""
    mazemark("report", tmp_path / "out")
    for target in "ed", "gradescope", "course":
        mazemark("export", tmp_path / "out", "--to", target, "--out", tmp_path / "out/report")
    return [path.read_text() for path in (tmp_path / "out/report").rglob("*.*")]


@pytest.mark.parametrize("spy", SPIES)
def test_a_crash_carries_no_input_out(tmp_path, graded, spy):
    graded(write_tree(tmp_path / "in", {"a.py": SPIES[spy]}))
    texts = published(tmp_path)
    assert any("rash: " in text for text in texts)
    assert not any(re.search(r"(line |\bE)11110", text) for text in texts)


def test_control_characters_in_names_reach_no_page_or_export(tmp_path, graded):
    graded(write_tree(tmp_path / "in", {"a\x1b[2J/b\x1b[2J\x9b.py": "1 / 0", "c/maze.py": ""}))
    texts = published(tmp_path)
    assert not any(re.search(r"\x1b|\x9b|\\u001b|\\u009b", text) for text in texts)
    assert any(r"b\x1b[2J\x9b.py was marked" in text for text in texts)


@pytest.mark.parametrize(
    "text", ["00\n00\n", "a\\b \\\\n", '"$HOME" `x` %PATH% !1 it\'s é“', "'''", "a\\'", "'a' b"]
)
def test_a_literal_passes_any_shell_unchanged(text):
    literal = reproduction._literal(text)
    assert not re.search(r'["$`!%]|\\\\|[^ -~]', literal)
    assert eval(subprocess.check_output(f'printf %s "{literal}"', shell=True)) == text


@pytest.mark.parametrize(
    ("python", "start"),
    [(r"C:\Py\python.exe", r"C:\Py\python.exe -c "), (r"C:\My Py\python.exe", "python -c ")],
)
def test_the_command_for_windows_has_no_posix_quotes(tmp_path, monkeypatch, python, start):
    file = write_tree(tmp_path / "a b", {"maze.py": "1 / 0"}) / "maze.py"
    monkeypatch.setattr(reproduction, "sys", SimpleNamespace(platform="win32", executable=python))
    output = mazemark("check", file, "--count", 1, status=1).stdout
    command = output.partition("To see it yourself:\n")[2].splitlines()[0].strip()
    assert re.fullmatch(re.escape(start) + '"[^"]*"', command)
