"""A file is written whole or not at all."""

import os

import pytest

from processes import python
from submissions import EXAMPLES
from tangram import TangramPuzzle


def test_a_failed_write_leaves_the_folder_as_it_was(tmp_path):
    (tmp_path / "old.tex").write_text("old")
    code = f"""import resource, tangram
puzzle = tangram.TangramPuzzle({str(EXAMPLES / "tangram" / "whale.tex")!r})
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
for name in "old.tex", "new.tex":
    try: puzzle.draw_pieces(name)
    except OSError as error: print(error.filename)
"""
    assert python("-B", "-c", code, cwd=tmp_path).stdout == "old.tex\nnew.tex\n"
    assert os.listdir(tmp_path) == ["old.tex"]
    assert (tmp_path / "old.tex").read_text() == "old"


@pytest.mark.parametrize("permissions", [0o600, 0o664])
def test_an_old_drawings_permissions_are_kept(tmp_path, permissions):
    drawing = tmp_path / "old.tex"
    drawing.write_text("old")
    drawing.chmod(permissions)
    TangramPuzzle(EXAMPLES / "tangram" / "whale.tex").draw_pieces(drawing)
    assert drawing.read_text() != "old"
    assert drawing.stat().st_mode & 0o777 == permissions
