"""Count the steps of instrumented code, from inside a traced streak.

Like the harness, this file is passed as source, and imports only what is always loaded. The
grader's side is in `tracing.py`.
"""

import builtins
import marshal
import os
from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any


class _OutOfSteps(BaseException):
    """The run has used up its steps. If the code catches this, its next step raises it again."""


class Tracer:
    def __init__(self, host: "dict[str, Any]", names: "tuple[str, str]") -> None:
        """Take the two names that instrumented code uses, for a step and for the mutants."""
        self._host, (self._step_name, self._mutant_name) = host, names

    def install(self, places: int, files: "dict[str, str]") -> None:
        """Replace the files' code with the instrumented code, however they are loaded."""
        self._places, host, codes = places, self._host, {}
        for name, text in files.items():
            path = os.path.abspath(name)
            codes[path] = _at(path, marshal.loads(bytes.fromhex(text)))
        if host["_arguments"]:
            frames, code, names = host["_arguments"]
            host["_arguments"] = frames, codes.get(code.co_filename, code), names
        get_code, compiled = SourceFileLoader.get_code, host["_feeding"]["compiled"]

        def get_instrumented(loader: "Any", name: str) -> "CodeType | None":
            return codes.get(loader.path) or get_code(loader, name)

        SourceFileLoader.get_code = get_instrumented  # type: ignore[assignment]
        host["_feeding"]["compiled"] = lambda name: (
            codes.get(os.path.abspath(name)) or compiled(name)
        )

    def start(self, mutant: int, most_steps: int, cures: "tuple[int, ...]") -> None:
        counts, left = [0] * self._places, most_steps

        def step(place: int) -> None:
            nonlocal left
            counts[place] += 1
            left -= 1
            if left < 0:
                raise _OutOfSteps

        self._counts, self._is_mutated = counts, bool(mutant)
        setattr(builtins, self._step_name, step)
        setattr(builtins, self._mutant_name, (mutant, *cures))

    def report(self) -> bytes:
        """Return the number of steps and, if no mutant is on, the number at each place."""
        numbers = [sum(self._counts), *([] if self._is_mutated else self._counts)]
        return " ".join(map(str, numbers)).encode()


def _at(path: str, code: "CodeType") -> "CodeType":
    """Set the code's file path, by which the harness recognises the submission's frames."""
    constants = (_at(path, item) if type(item) is type(code) else item for item in code.co_consts)
    return code.replace(co_filename=path, co_consts=tuple(constants))
