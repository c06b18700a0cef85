"""The built-in assignments and transcripts keep their course's rules, to the byte."""

import json
from pathlib import Path

import pytest

from recorded import CLASSES, marked
from submissions import mazemark

RECORDED = json.loads((Path(__file__).parent / "stored/marks-66880cf.json").read_text())
NEWLY_FLAGGED = {"transcript": {"prints at import": "1.00 1.00 debugging output"}}


@pytest.mark.parametrize("name", CLASSES)
def test_no_mark_or_flag_has_moved(tmp_path, name):
    assert marked(name, tmp_path) == RECORDED[name] | NEWLY_FLAGGED.get(name, {})


@pytest.mark.parametrize("name", ["labyrinth", "tangram"])
def test_the_folder_from_init_marks_as_the_built_in_does(tmp_path, name):
    mazemark("init", tmp_path / "folder", "--from", name)
    assert marked(name, tmp_path, tmp_path / "folder") == RECORDED[name]
