"""The built-in assignments and transcripts keep their course's rules, to the byte."""

import json
from pathlib import Path

import pytest

from recorded import CLASSES, marked

RECORDED = json.loads((Path(__file__).parent / "stored/marks-66880cf.json").read_text())


@pytest.mark.parametrize("name", CLASSES)
def test_no_mark_or_flag_has_moved(tmp_path, name):
    assert marked(name, tmp_path) == RECORDED[name]
