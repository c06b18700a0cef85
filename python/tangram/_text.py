"""The text outputs: the list of vertices, the two TikZ drawings and the TangramTikz file."""

from ._geometry import Point, Polygon, grid_around
from ._numerals import for_drawing, for_print, for_puzzle
from ._pieces import Piece, in_reading_order, outline_of


def listing(pieces: list[Piece]) -> str:
    lines = []
    for piece in in_reading_order(pieces):
        vertices = ", ".join(f"({for_print(x)}, {for_print(y)})" for x, y in piece.vertices)
        lines.append(f"{piece.shape.name:15}: [{vertices}]")
    return "\n".join(lines)


def pieces_tex(pieces: list[Piece]) -> str:
    return _drawing([piece.vertices for piece in in_reading_order(pieces)], before_vertex=" ")


def outline_tex(pieces: list[Piece]) -> str:
    return _drawing([outline_of(pieces)], before_vertex="\n    ")


def puzzle_tex(pieces: list[Piece]) -> str:
    commands = []
    for piece in pieces:
        options = ["xscale=-1"] if piece.xflip else []
        if piece.rotate:
            options.append(f"rotate={piece.rotate}")
        turn = f"<{','.join(options)}>" if options else ""
        x, y = map(for_puzzle, piece.anchor)
        commands.append(rf"\PieceTangram[TangSol]{turn}({{{x}}},{{{y}}}){{{piece.shape.key}}}")
    return _document("TangramTikz", "EnvTangramTikz", commands)


def _drawing(polygons: list[Polygon], before_vertex: str) -> str:
    low, high = map(_grid_corner, grid_around(polygons))
    commands = [rf"\draw[step=5mm] {low} grid {high};"]
    for polygon in polygons:
        path = "".join(
            f"{before_vertex}({{{for_drawing(x)}}}, {{{for_drawing(y)}}}) --" for x, y in polygon
        )
        commands.append(rf"\draw[ultra thick]{path} cycle;")
    commands.append(r"\fill[red] (0,0) circle (3pt);")
    return _document("tikz", "tikzpicture", commands)


def _grid_corner(point: Point) -> str:
    x, y = (for_puzzle(number) + (".0" if number.d == 1 else "") for number in point)
    return f"({x}, {y})"


def _document(package: str, environment: str, commands: list[str]) -> str:
    lines = [
        r"\documentclass{standalone}",
        rf"\usepackage{{{package}}}",
        r"\begin{document}",
        "",
        rf"\begin{{{environment}}}",
        *(f"    {command}" for command in commands),
        rf"\end{{{environment}}}",
        "",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
