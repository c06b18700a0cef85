"""A module that stands in for a student's, so that tests can be listed where there is no model.

Every name in it is one class, which can be called, inherited from, indexed and added to. It raises
where the tests would branch or loop on its value, so that it never decides which tests there are.
This file is copied to that module's path, and is never imported here.
"""

from typing import Any, NoReturn

_MOST_USES = 100_000  # a test may follow `node.next` for ever
_uses = 0


def _itself(*arguments: object, **options: object) -> Any:
    global _uses
    if (_uses := _uses + 1) > _MOST_USES:
        _uses = 0
        _refuse()
    return StandIn


def _refuse(*arguments: object) -> NoReturn:
    raise TypeError("the tests need a value from the students' code here")


def __getattr__(name: str) -> Any:
    if name.startswith(("__", "_pytest", "pytest")):
        raise AttributeError(name)
    return _itself()


_Kind = type(
    "_Kind",
    (type,),
    {
        "__getattr__": lambda kind, name: __getattr__(name),
        "__hash__": type.__hash__,
        **{f"__{name}__": _refuse for name in ("bool", "iter", "contains", "eq", "ne")},
        **{f"__{name}__": _itself for name in ("call", "getitem", "neg")},
        **{
            f"__{side}{name}__": _itself
            for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
            for side in ("", "r")
        },
    },
)
StandIn = _Kind("StandIn", (Exception,), {})
