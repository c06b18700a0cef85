"""Shrinking: making simpler variants of a maze, to find a small one that still fails."""

from collections.abc import Iterator

from .cases import as_maze

_WITHOUT_RIGHT, _WITHOUT_DOWN = str.maketrans("13", "02"), str.maketrans("23", "01")


def smaller(text: str) -> Iterator[str]:
    """Yield the maze without spaces, then with fewer rows or columns, then with fewer walls."""
    rows = ["".join(line.split()) for line in text.splitlines() if line.strip()]
    is_maze = as_maze(text) is not None
    yield _text(rows)
    for cut in _without_rows_or_columns(rows):
        if not is_maze:
            yield _text(cut)
        elif len(cut) > 1 and len(cut[0]) > 1:  # keep it a maze: no link may leave the grid
            cut = [row[:-1] + row[-1].translate(_WITHOUT_RIGHT) for row in cut]
            yield _text([*cut[:-1], cut[-1].translate(_WITHOUT_DOWN)])
    clean = _text(rows)
    yield clean.translate(_WITHOUT_RIGHT).translate(_WITHOUT_DOWN)
    for at, digit in enumerate(clean):
        for fewer in {"1": "0", "2": "0", "3": "12"}.get(digit, ""):
            yield clean[:at] + fewer + clean[at + 1 :]


def _without_rows_or_columns(rows: list[str]) -> Iterator[list[str]]:
    height, width = len(rows), max(map(len, rows), default=0)
    span = max(height, width) // 2
    while span:
        for start in range(0, height, span):
            yield rows[:start] + rows[start + span :]
        for start in range(0, width, span):
            yield [row[:start] + row[start + span :] for row in rows]
        span //= 2


def _text(rows: list[str]) -> str:
    return "".join(row + "\n" for row in rows)
