"""Parsing students' code on many threads."""

import gc
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

from mazemark._core.source import parse
from submissions import CORRECT


def parse_at_depth(depth):
    return parse_at_depth(depth - 1) if depth else parse(CORRECT + "\n1 is 1")


def test_threads_that_take_turns_within_a_parse_do_not_disturb_each_other():
    filters = list(warnings.filters)
    gc.callbacks.append(lambda *_: time.sleep(0.001))  # as a finaliser can
    try:
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(parse_at_depth, range(12)))
    finally:
        gc.callbacks.pop()
    assert warnings.filters == filters
