"""Values cross from a test as text, and compare as `==` has it. Generated cases shrink."""

import ast
import datetime
from collections import (
    ChainMap,
    Counter,
    OrderedDict,
    UserDict,
    UserList,
    UserString,
    deque,
    namedtuple,
)
from dataclasses import InitVar, field, make_dataclass
from decimal import Context, Decimal
from fractions import Fraction
from itertools import count, islice, product
from pathlib import PurePosixPath
from types import MappingProxyType
from typing import ClassVar
from zoneinfo import ZoneInfo

import numpy
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mazemark._assignment.generating import Generator
from mazemark._core.inside.values import OBJECT, TOO_LARGE, describe
from mazemark._core.values import Tolerance, difference, plain_value

EXACT, USUAL = Tolerance(0, 0), Tolerance(1e-9, 1e-12)
NAN = float("nan")


def same(right, given, tolerance=USUAL):
    return same_as_described(describe(right), describe(given), tolerance)


def same_as_described(right, given, tolerance):
    shown = difference(right, given, tolerance)
    assert shown is None or shown[0] != shown[1]
    return shown is None


NOON = datetime.datetime(2020, 1, 1, 12)
ATOMS = st.sampled_from(
    [
        *(0, 1, True, 1.0, -0.0, 0.5, 1j, 1 + 0j, Fraction(1, 2), Decimal("0.50"), 10**400),
        *(None, "", "1", 'a"\\\n', b"1", range(0), range(2, 2), range(1), PurePosixPath("1")),
        *(NOON, NOON.date(), NOON.time(), datetime.timedelta(1), datetime.timedelta(hours=24)),
        *(
            NOON.replace(tzinfo=datetime.UTC),
            NOON.replace(hour=23, tzinfo=ZoneInfo("Australia/Sydney")),
        ),
    ]
)
HASHABLE = st.recursive(
    ATOMS, lambda x: st.tuples(x, x) | st.frozensets(x, max_size=2), max_leaves=3
)


def containers(inner):
    lists, pairs = st.lists(inner, max_size=2), st.dictionaries(HASHABLE, inner, max_size=2)
    return st.one_of(
        *(lists.map(kind) for kind in (list, tuple, deque, UserList)),
        *(pairs.map(kind) for kind in (dict, OrderedDict)),
        st.dictionaries(HASHABLE, st.integers(0, 1), max_size=2).map(Counter),
    )


VALUES = st.recursive(HASHABLE | st.sets(HASHABLE, max_size=2), containers, max_leaves=3)


def variants(value):
    """Yield values that are equal to this one, or nearly."""
    if isinstance(value, dict):
        items = list(value.items())
        yield from (kind(some) for kind in (dict, OrderedDict) for some in (items, items[::-1]))
    elif isinstance(value, list | tuple | deque | UserList):
        yield from (kind(value) for kind in (list, tuple, deque, UserList))
        yield list(value)[::-1]
        yield from (
            [other, *list(value)[1:]] for first in list(value)[:1] for other in variants(first)
        )


@settings(max_examples=300)
@given(st.lists(VALUES, min_size=4, max_size=4))
def test_the_comparer_agrees_with_pythons_equality(values):
    values += [other for value in values for other in variants(value)]
    for (one, left), (other, right) in product([(v, describe(v)) for v in values], repeat=2):
        exact, usual = (same_as_described(left, right, each) for each in (EXACT, USUAL))
        assert exact == usual == (one == other), (one, other)


@given(VALUES)
def test_a_checker_gets_an_equal_value(value):
    assert plain_value(describe(value)) == value


def test_the_standard_librarys_values():
    values = [
        *(
            Decimal("0.1"),
            0.1,
            1,
            Counter("a"),
            Counter(a=1, b=0),
            {"a": 1},
            {"a": 1}.keys(),
            {"a"},
        ),
        *(bytearray(b"a"), b"a", "a", UserString("a"), UserDict(a=1), ChainMap({"a": 1})),
        *(MappingProxyType({"a": 1}), range(0, 2, 5), range(1), float("inf"), Decimal("inf")),
        *(namedtuple("Pair", "x y")(0, 1), (0, 1), [0, 1], {"a": 1}.items(), {("a", 1)}, int, str),
    ]
    for one, other in product(values, repeat=2):
        assert same(one, other, EXACT) == (one == other), (one, other)


@pytest.mark.parametrize(
    ("right", "given", "is_same"),
    [
        (0.3, 0.1 + 0.2, True),
        (0.3, 0.3000001, False),
        (0.0, 1e-13, True),
        (2.0, Fraction(2 * 10**12 + 1, 10**12), True),
        (10**12, 10**12 + 1, False),
        (3, 3.0000000000000004, False),
        (1e308, 10**400, False),
        (0.3, "0.3", False),
        (NAN, NAN, True),
        (NAN, 0.0, False),
        (0.3j, (0.1 + 0.2) * 1j, True),
        ({"a": [(0.3,)]}, {"a": [(0.1 + 0.2,)]}, True),
        ({0.3: 1, 0.5: 2}, {0.5: 2, 0.1 + 0.2: 1}, True),
        ({(0.3, "b"), (0.1 + 0.2, "a")}, {(0.3, "a"), (0.1 + 0.2, "b")}, True),
        (numpy.float32(0.1), 0.1, True),
        (0.1, numpy.float32(0.1), False),
        (numpy.float32([0.1]), numpy.array([0.1]), True),
        (numpy.array([1, NAN]), numpy.array([1.0, NAN]), True),
        (numpy.eye(2), numpy.eye(2, dtype=int), True),
        (numpy.zeros((2, 1)), numpy.zeros(2), False),
        (numpy.zeros((0, 2)), numpy.zeros((0, 3)), False),
        (numpy.zeros(2), [0, 0], False),
        (numpy.array(3), numpy.int8(3), True),
        (numpy.arange(5000), numpy.arange(5000) * (numpy.arange(5000) != 2500), False),
        (numpy.array(["2020-01-01"], "M8[D]"), numpy.array(["2020-01-01"], "M8[ns]"), True),
        (pandas.Series([0.3, None]), pandas.Series([0.1 + 0.2, NAN], name="n"), True),
        (pandas.Series([1, 2]), pandas.Series([1, 2], [1, 0]), False),
        (
            pandas.DataFrame({"a": [1], "b": ["x"]}),
            pandas.DataFrame({"a": [1.0], "b": ["x"]}),
            True,
        ),
        (pandas.DataFrame({"a": [1], "b": [1]}), pandas.DataFrame({"b": [1], "a": [1]}), False),
        (pandas.Timestamp(NOON), NOON, True),
        ([*range(2000), 1], [*range(2000), 2], False),
        (namedtuple("P", "x")(1), make_dataclass("P", ["x"])(1), False),
    ],
    ids=lambda value: type(value).__name__,
)
def test_floats_arrays_and_frames(right, given, is_same):
    assert same(right, given) == is_same


def test_a_checker_gets_real_arrays_and_frames():
    array, frame = numpy.arange(6).reshape(2, 3), pandas.DataFrame({"a": [1.5], "b": ["x"]}, ["r"])
    found = plain_value(describe([array, frame, frame["a"]]))
    assert (found[0].dtype, found[0].tolist()) == (array.dtype, array.tolist())
    assert found[1].equals(frame)
    assert found[2].equals(frame["a"])


@pytest.mark.parametrize("forged", ["", "[", '{"set":1}', '{"a":1,"b":2}', '{"fraction":[1,0]}'])
def test_a_forged_description_is_only_a_wrong_value(forged):
    assert difference(describe({1}), f"{forged}\nx", USUAL) == ("{1}", "x")
    assert plain_value(forged) != {1}


def test_what_cannot_be_compared_is_said_to_be():
    class Stepper:
        def __next__(self):
            return 1

    endless = []
    endless.append(endless)
    for value in endless, object(), [lambda: 1], Context(), Stepper():
        assert OBJECT in describe(value)
        assert "0x" not in describe(value).partition("\n")[0]
    for value in count(), [count()], "x" * (5 << 20), numpy.zeros(5 << 20):
        assert describe(value).startswith(TOO_LARGE)


def test_only_the_compared_fields_of_a_data_class_count():
    others = [
        ("made", ClassVar[int], 7),
        ("scale", InitVar[int]),
        ("note", str, field(compare=False)),
    ]
    plain, fuller = make_dataclass("P", ["x"]), make_dataclass("P", ["x", *others])
    assert same(plain(1), fuller(1, 2, "a"))
    assert not same(plain(1), fuller(2, 2, "a"))


def numbers(random, size):
    return str([random.randint(0, 50) for _ in range(random.randint(0, size))])


def distinct(random, size):
    found = set()
    while len(found) < size:
        found.add(random.randrange(50))
    return str(sorted(found))


@pytest.mark.parametrize(
    ("generate", "fails", "smallest"),
    [
        (numbers, lambda found: len(set(found)) < len(found), lambda found: len(found) == 2),
        (numbers, lambda found: max(found, default=0) > 40, lambda found: found == [41]),
        (numbers, lambda found: found != sorted(found), lambda found: found == [1, 0]),
        (distinct, lambda found: 7 in found, lambda found: found == [7]),
    ],
)
def test_a_case_shrinks_with_no_code_from_the_lecturer(generate, fails, smallest):
    for seed in range(20):
        generator = Generator(generate)
        text = next(
            t for t in islice(generator.cases(seed), 100, None) if fails(ast.literal_eval(t))
        )
        while simpler := next(
            (t for t in generator.smaller(text) if fails(ast.literal_eval(t))), None
        ):
            text = simpler
        assert smallest(ast.literal_eval(text)), text


def test_cases_are_seeded_and_distinct_and_run_out():
    def cases(seed):
        return list(Generator(lambda random, size: random.choice("abcdef")).cases(seed))

    assert cases(1) == cases(1) != cases(2)
    assert sorted(cases(1)) == [*"abcdef"]
