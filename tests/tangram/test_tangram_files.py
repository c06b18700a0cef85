"""A file is written whole or not at all."""

import os
from itertools import product

import pytest

from processes import python
from submissions import EXAMPLES
from tangram import TangramPuzzle, solve_tangram_puzzle


@pytest.mark.posix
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


@pytest.mark.posix
@pytest.mark.parametrize("permissions", [0o600, 0o664])
def test_an_old_drawings_permissions_are_kept(tmp_path, permissions):
    drawing = tmp_path / "old.tex"
    drawing.write_text("old")
    drawing.chmod(permissions)
    TangramPuzzle(EXAMPLES / "tangram" / "whale.tex").draw_pieces(drawing)
    assert drawing.read_text() != "old"
    assert drawing.stat().st_mode & 0o777 == permissions


@pytest.mark.posix
@pytest.mark.parametrize(
    ("read", "name", "allowed", "refused"),
    [
        (TangramPuzzle, "puzzle.tex", "save", ["draw_pieces", "draw_outline"]),
        (solve_tangram_puzzle, "outline.tex", "draw_outline", ["draw_pieces", "save"]),
    ],
)
def test_only_its_own_kind_of_file_replaces_an_input(
    tmp_path, monkeypatch, read, name, allowed, refused
):
    whale, file = TangramPuzzle(EXAMPLES / "tangram" / "whale.tex"), tmp_path / name
    getattr(whale, allowed)(file)
    tidy = file.read_text()
    file.write_text(f"% mine\n{tidy}")
    (tmp_path / "link.tex").symlink_to(file)
    monkeypatch.chdir(tmp_path)
    puzzle = read(name)
    monkeypatch.chdir(tmp_path.parent)
    for method, path in product(refused, [file, tmp_path / "link.tex"]):
        with pytest.raises(ValueError, match="input itself"):
            getattr(puzzle, method)(path)
    assert file.read_text() == f"% mine\n{tidy}"
    getattr(puzzle, allowed)(file)
    assert file.read_text() == tidy
