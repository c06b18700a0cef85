"""The examples in the README and the manual run, and their links lead somewhere."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = {"README.md": ROOT / "README.md"} | {
    page.relative_to(DOCS).as_posix(): page for page in sorted(DOCS.rglob("*.md"))
}
EXAMPLE = re.compile(r"^```(pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
REFUSAL = "Error:|Incorrect input|✗|failures"  # the output of an example that is meant to fail
PROGRESS = re.compile(r"(?m)^Marking: \d+ of \d+, after \d+ s\n")  # only a slow machine shows it


def anchor_of(heading):
    """Return the anchor that a git host gives to a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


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
        assert anchor in ["", *map(anchor_of, headings)]


def test_the_readme_and_the_site_list_every_page_in_the_same_order():
    _home, *sections = yaml.safe_load((ROOT / "mkdocs.yml").read_text())["nav"]
    entries = [entry for section in sections for group in section.values() for entry in group]
    in_site = [(title, page) for entry in entries for title, page in entry.items()]
    in_readme = re.findall(r"(?m)^\| \[(.*?)\]\((?:docs/)?(.*?)\)", PAGES["README.md"].read_text())
    assert in_readme == in_site
    listed = {page for _, page in in_site}
    assert listed == PAGES.keys() - {"README.md"} | {"CHANGELOG.md", "CONTRIBUTING.md"}
