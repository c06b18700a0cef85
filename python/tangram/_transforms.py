"""Parsing of the TikZ options that rotate and flip a piece, or everything in an environment."""

from ._geometry import Point, turned
from ._scanner import MOVING_KEYS, Scanner
from ._surd import ONE

Transform = tuple[int, bool]
"""An anticlockwise rotation in degrees, and whether an x-flip follows it."""

_KEYS = ["rotate", "xscale", "yscale"]
_ENVIRONMENTS = "EnvTangramTikz", "tikzpicture", "scope"
_OTHER_MOVING_KEYS = "x", "y", "cm", "reset cm", "transform canvas"


def transformed(point: Point, transform: Transform) -> Point:
    rotate, xflip = transform
    x, y = turned(point, rotate)
    return -x if xflip else x, y


def with_option(scanner: Scanner, transform: Transform) -> Transform:
    """Read one option, and return a transform in which that option acts first.

    Each option acts before those on its left. A flip that passes a rotation reverses it, and a
    y-flip is an x-flip after half a turn.
    """
    rotate, xflip = transform
    at = scanner.next_token()
    key = scanner.one_of(_KEYS)
    scanner.expect("=")
    value = scanner.number()
    if key == "rotate":
        if value.b or value.d != 1 or value.a % 45:
            raise scanner.error("the angle is not a multiple of 45", at)
        rotate += value.a
    elif value == -ONE:
        rotate, xflip = (180 if key == "yscale" else 0) - rotate, not xflip
    elif value != ONE:
        raise scanner.error(f"{key} must be 1 or -1", at)
    return rotate % 360, xflip


def transform_around(scanner: Scanner, at: int) -> Transform:
    """Return the combined transform of the environments that are open at an offset."""
    resume, transform = scanner.at, (0, False)
    for options in _open_environments(scanner, at):
        scanner.at = options
        for opening, closing in "[]", "<>":
            if scanner.take(opening):
                transform = _with_options(scanner, closing, transform)
    scanner.at = resume
    return transform


def _open_environments(scanner: Scanner, at: int) -> list[int]:
    """Return where the options start for each environment around an offset, outermost first."""
    starts: list[int] = []
    scanner.at = 0
    while scanner.skip_past("\\", at):
        begins = scanner.take("begin")
        if not ((begins or scanner.take("end")) and scanner.take("{")):
            continue
        if any(map(scanner.take, _ENVIRONMENTS)) and scanner.take("}"):
            if begins:
                starts.append(scanner.at)
            else:
                del starts[-1:]
    return starts


def _with_options(scanner: Scanner, closing: str, transform: Transform) -> Transform:
    """Read an environment's options, and skip those that do not move anything, such as colours."""
    while not scanner.take(closing):
        at = scanner.next_token()
        key, _, value = (part.strip() for part in scanner.option(closing).partition("="))
        is_a_zoom = key == "scale" and "-" not in value  # which changes only the printed size
        if key in _KEYS:
            scanner.at = at
            transform = with_option(scanner, transform)
        elif not is_a_zoom and (key in _OTHER_MOVING_KEYS or any(k in key for k in MOVING_KEYS)):
            cause = "an option here moves the whole figure, but only rotate, xscale and yscale may"
            raise scanner.error(f"{cause}; delete it, or change the coordinates instead", at)
        if not scanner.take(","):
            scanner.expect(closing)
            break
    return transform
