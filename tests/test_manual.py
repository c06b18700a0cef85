"""The examples in the README and the manual run, and their links lead somewhere."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLE = re.compile(r"^```(pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
REFUSAL = "Error:|Incorrect input|✗|failures"  # the output of an example that is meant to fail
PROGRESS = re.compile(r"(?m)^Marking: \d+ of \d+, after \d+ s\n")  # only a slow machine shows it


def without_trailing_spaces(text):
    return re.sub(r"(?m) +$", "", text)


@pytest.mark.linux
@pytest.mark.parametrize(
    "name", [n for n, page in PAGES.items() if EXAMPLE.search(page.read_text("utf-8"))]
)
def test_examples(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    names = {}
    for kind, text in EXAMPLE.findall(PAGES[name].read_text()):
        if kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, name, name, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert runner.run(test, clear_globs=False).failed == 0
            names = test.globs
            continue
        for step in re.split(r"(?m)^\$ ", text)[1:]:
            command, _, expected = step.partition("\n")
            run = subprocess.run(
                ["bash", "-c", f"exec 2>&1; {command}"], stdout=subprocess.PIPE, text=True
            )
            found, expected = map(without_trailing_spaces, (PROGRESS.sub("", run.stdout), expected))
            assert doctest.OutputChecker().check_output(expected, found, doctest.ELLIPSIS), found
            assert run.returncode == 0 or re.search(REFUSAL, expected), found


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    page = PAGES[name]
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = (page.parent / path if path else page).read_text("utf-8")
        headings = re.findall(r"(?m)^#+ (.*)", target)
        assert anchor in [
            "",
            *(heading.lower().replace(" ", "-").replace("'", "") for heading in headings),
        ]
