from typing import NamedTuple

from .files import SuiteFile


class SuiteCall(NamedTuple):
    test: str
    text: str
    raises: str = ""
    tolerance: float | None = None
    is_unordered: bool = False
    prints: bool = False


def calls_in(file: SuiteFile, module: str) -> list[SuiteCall]:
    return []
