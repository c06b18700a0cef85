"""Mark a class's Python submissions automatically."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._api import grade
    from ._util.errors import GraderError

__all__ = ["GraderError", "grade"]


class _References:
    """An import hook that finds `maze` and `tangram` beside this package, and nowhere else.

    A student's file has the same name. Without the hook, a Python that was started in the student's
    folder would import that file instead, and run it outside the sandbox as the model solution.
    """

    NAMES = ("maze", "tangram")
    HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [cls.HOME]) if name in cls.NAMES else None

    @classmethod
    def install(cls) -> None:
        for name in sys.modules.keys() & cls.NAMES:
            origin = getattr(sys.modules[name], "__file__", None) or "nowhere"
            ours = os.path.join(cls.HOME, name, "__init__.py")
            if os.path.realpath(origin) != os.path.realpath(ours):
                raise ImportError(
                    f"mazemark needs its own {name}, but the one in {origin} is loaded"
                )
        sys.meta_path.insert(0, cls)


_References.install()


def __getattr__(name: str) -> object:
    # The imports are lazy, so that `python -m mazemark` can first take the current folder off the
    # module search path.
    if name not in __all__:
        raise AttributeError(f"module 'mazemark' has no attribute {name!r}")
    from . import _api
    from ._util import errors

    return getattr(_api if name == "grade" else errors, name)
