"""Where this distribution's packages are."""

from pathlib import Path

_HOME = Path(__file__).resolve().parents[2]

PACKAGES = [_HOME / name for name in ("labyrinth", "maze", "mazemark", "tangram")]
"""The folders of the packages that contain solutions to the built-in assignments."""
ALL_PACKAGES = [*PACKAGES, _HOME / "mazemark_common"]

BUILT_IN_FOLDERS = {
    name: _HOME / "mazemark" / "builtin" / name for name in ("labyrinth", "maze", "tangram")
}
"""The folder of each built-in assignment."""
