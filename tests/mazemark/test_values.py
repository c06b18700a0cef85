"""Values cross from a test as keys, and generated cases shrink."""

import ast
from collections import Counter, OrderedDict, deque, namedtuple
from dataclasses import InitVar, field, make_dataclass
from decimal import Context, Decimal
from fractions import Fraction
from itertools import islice, product
from typing import ClassVar

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mazemark._assignment.generating import Generator
from mazemark._core.inside.values import NO_KEY, describe, key_of

ATOMS = st.sampled_from([0, 1, True, 1.0, -0.0, 0.5, 1j, 1 + 0j, None, "", "1", "a,", b"1", 10**30])
HASHABLE = st.recursive(
    ATOMS, lambda x: st.tuples(x, x) | st.frozensets(x, max_size=2), max_leaves=3
)
VALUES = st.recursive(
    HASHABLE | st.sets(HASHABLE, max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(HASHABLE, inner, max_size=2),
    max_leaves=3,
)


@given(st.lists(VALUES, min_size=10, max_size=10))
def test_keys_are_equal_just_when_values_are(values):
    for one, other in product(values, repeat=2):
        assert (key_of(one) == key_of(other)) == (one == other)


def test_the_standard_librarys_values():
    values = [
        *(
            Fraction(1, 2),
            Decimal("0.5"),
            0.5,
            Decimal("0.1"),
            0.1,
            numpy.float32(0.5),
            numpy.int8(1),
        ),
        *(
            1,
            Counter("a"),
            OrderedDict(a=1),
            {"a": 1},
            {"a": 1}.keys(),
            {"a"},
            bytearray(b"a"),
            b"a",
        ),
        *(range(0), range(2, 2), range(2), range(0, 2, 5), range(1), float("inf"), Decimal("inf")),
        *(namedtuple("Pair", "x y")(0, 1), (0, 1), [0, 1], deque([0, 1]), iter([0, 1])),
    ]
    plain = [value.item() if isinstance(value, numpy.generic) else value for value in values]
    for (one, a), (other, b) in product(zip(values, plain, strict=True), repeat=2):
        assert (key_of(one) == key_of(other)) == (a == b), (one, other)


def test_awkward_values_are_described_on_two_lines():
    endless = []
    endless.append(endless)
    for value in endless, 10**5000, "a\nb", float("nan"), object(), numpy.eye(1), len:
        key, shown = describe(value).split("\n")
        assert (bool(key), "0x" in shown) == (True, False)


def test_only_the_compared_fields_of_a_data_class_count():
    others = [
        ("made", ClassVar[int], 7),
        ("scale", InitVar[int]),
        ("note", str, field(compare=False)),
    ]
    plain, fuller = make_dataclass("P", ["x"]), make_dataclass("P", ["x", *others])
    assert key_of(plain(1)) == key_of(fuller(1, 2, "a")) != key_of(fuller(2, 2, "a"))


def test_what_only_looks_like_a_number_or_an_iterator():
    class Stepper:
        def __next__(self):
            return 1

    assert key_of(Decimal("1.5").as_tuple()) == key_of((0, (1, 5), -1))
    assert key_of(Decimal("sNaN")) == key_of(float("nan"))
    for value in Context(), Stepper():
        assert describe(value).startswith(NO_KEY + "\n")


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
