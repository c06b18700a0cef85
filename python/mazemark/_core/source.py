"""Using Python's compiler on other people's code.

The kit carries this file, so it needs only the standard library of Python 3.9.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.RLock()


@contextmanager
def quiet_compiler() -> Iterator[None]:
    """Hides the warnings about that code, and lets one thread in at a time.

    All threads share the warnings' filters. Before 3.11.8 they also share the depth that
    `ast.parse` counts, and two at once can raise `SystemError` (CPython's gh-106905).
    """
    with _lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield
