"""A suite's assertions, written as cases that ask no more than they do."""

import ast
from textwrap import dedent, indent

import pytest

from mazemark._assignment.suites import calls
from mazemark._assignment.suites.calls import SuiteCall, calls_in
from mazemark._assignment.suites.files import SuiteFile
from notebooks import notebook

HEAD = "import math, unittest, pytest\nimport numpy as np\nfrom quiz import f, g, Box, FULL\n"


def found_in(code, path="test_quiz.py", module="quiz"):
    return calls_in(SuiteFile(path, dedent(code).encode()), module)


def texts(found):
    return [call.text for call in found]


def of_tests(*bodies):
    """Return the cases of a `TestCase` with a method for each body."""
    methods = (f"def test_{n}(self):\n{indent(dedent(b), ' ')}\n" for n, b in enumerate(bodies))
    return found_in(f"{HEAD}class T(unittest.TestCase):\n{indent(''.join(methods), ' ')}")


def test_no_case_demands_what_another_file_leaves_open():
    exact = SuiteFile(
        "test_a.py", f"{HEAD}def test(): assert f(2) == [2]; assert g(1) == 1".encode()
    )
    loose = SuiteFile("test_b.py", f"{HEAD}def test(): assert 3 in f(12)".encode())
    assert texts(calls_in(exact, "quiz")) == ["f(2)", "g(1)"]
    assert texts(calls_in(exact, "quiz", (exact, loose))) == ["g(1)"]


# One assertion


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("self.assertEqual(f([1,2]), 3)", "f([1, 2])"),
        ("self.assertListEqual([3], f(1), 'why')", "f(1)"),
        ("assert 3 == f(1, by=2)", "f(1, by=2)"),
        ("assert not f(1) != 3", "f(1)"),
        ("assert f(1) is True", "f(1)"),
        ("assert sorted(f('ab')) == ['a']", "sorted(f('ab'))"),
        ("assert f(math.pi) == math.sqrt(2)", "f(math.pi)"),
        ("assert f('a\\nb') == 1", "f('a\\nb')"),
        ("if f(1) != 3:\n self.fail('no')", "f(1)"),
        ("self.assertFalse(f(1))", "bool(f(1))"),
        ("assert Box(1).is_empty()", "bool(Box(1).is_empty())"),
        ("self.assertIsNone(f(1))", "f(1) is None"),
        ("assert f(1) == None", "f(1) is None"),
        ("self.assertSequenceEqual(f(1), [1])", "list(f(1))"),
        ("np.testing.assert_array_equal(f(1), [1])", "import numpy; numpy.asarray(f(1))"),
        ("self.assertEqual(f(1), FULL)", "f(1) == FULL"),
        ("self.assertIs(f(FULL, 1), FULL)", "f(FULL, 1) is FULL"),
        ("want = Box(2)\nassert Box(1) + Box(1) == want", "Box(1) + Box(1) == Box(2)"),
        ("self.assertNotEqual(Box(1), Box(2))", "Box(1) != Box(2)"),
        ("self.assertNotIn(1, Box([1]))", "1 in Box([1])"),
        ("assert len(Box([1])) == 1", "len(Box([1]))"),
        ("assert (f(1) == 2) is True", "f(1)"),
    ],
)
def test_an_assertion_gives_its_own_question(body, text):
    assert of_tests(body) == [SuiteCall("T::test_0", text)]


@pytest.mark.parametrize(
    ("body", "text", "tolerance"),
    [
        ("self.assertAlmostEqual(f(1), 0.5)", "f(1)", 1e-7),
        ("self.assertAlmostEqual(0.5, f(1), 2)", "f(1)", 0.01),
        ("self.assertAlmostEqual(f(1), 0.5, delta=0.1)", "f(1)", 0.2),
        ("assert f(1) == pytest.approx(0.5)", "f(1)", 2e-6),
        ("assert f(1) == pytest.approx([0.5], abs=0.01)", "list(f(1))", 0.02),
        ("want = (1, pytest.approx(0.5, 0.01))\nassert f(1) == want", "f(1)", 0.02),
        ("assert math.isclose(f(1), 0.5, rel_tol=0.001)", "f(1)", 0.002),
        ("assert np.allclose(f(1), [0.5])", "import numpy; numpy.asarray(f(1))", 2e-5),
        ("np.testing.assert_almost_equal(f(1), 1, 1)", "import numpy; numpy.asarray(f(1))", 0.3),
        ("assert abs(f(1) - 0.5) < 10**-3", "f(1)", 0.002),
        ("assert round(f(1), 2) == 0.5", "f(1)", 0.01),
        ("b = Box(1)\nx = round(b.pop(), 1)\nassert x == 0.5", "Box(1).pop()", 0.1),
    ],
)
def test_a_tolerance_spans_both_sides_of_the_expected_number(body, text, tolerance):
    assert of_tests(body) == [SuiteCall("T::test_0", text, tolerance=pytest.approx(tolerance))]


def test_any_iterable_in_any_order_passes_a_count():
    [call] = of_tests("self.assertCountEqual(f(6), [2, 3])")
    assert (call.text, call.is_unordered) == ("list(f(6))", True)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("with self.assertRaises(KeyError) as e:\n f(1)\nassert str(e.exception) == 'x'", "f(1)"),
        ("with pytest.raises(KeyError, match='x'):\n x = f(1)\n assert x", "f(1)"),
        ("self.assertRaises(KeyError, f, 1, by=2)", "f(1, by=2)"),
        ("self.assertRaisesRegex(KeyError, 'x', f, 1)", "f(1)"),
        ("pytest.raises(KeyError, lambda: f(1))", "f(1)"),
        ("try: f(1)\nexcept KeyError: pass\nelse: raise AssertionError", "f(1)"),
        ("try: f(1); assert False\nexcept KeyError: pass", "f(1)"),
        # Either call may be the one that raises.
        ("with self.assertRaises(KeyError):\n b = Box(1)\n b.pop()", "Box(1).pop()"),
    ],
)
def test_an_expected_exception(body, text):
    assert of_tests(body) == [SuiteCall("T::test_0", text, raises="KeyError")]


@pytest.mark.parametrize(
    "body",
    [
        "self.assertIn(f(1), [1, 2])",
        "self.assertRegex(f(1), 'a+')",
        "self.assertGreater(f(1), 0)",
        "self.assertIsInstance(f(1), list)",
        "assert type(f(1)) == list",
        "assert len(f(1)) == 3",
        "assert f(1) != 3",
        "assert f(1) == 1 or f(1) == 2",
        "assert f(1).startswith('Hello')",
        "self.assertEqual(f(1) > 2, True)",
        "assert all(x > 0 for x in f(1))",
        "assert hash(Box(1)) == hash(Box(1))",
        "xs = [1]\nassert f(xs) is not xs",
        "path = f(1, 5)\nassert path[0] == 1\nassert path[-1] == 5\nassert len(path) < 9",
        "path = f(1, 5)\nassert path[0] == 1\nfor x in path:\n assert x > 0",
        "self.assertAlmostEqual(f(1), g(1))",
        "self.assertAlmostEqual(f(1), 1, delta=margin())",
        "assert f(1) == pytest.approx(FULL)",
        "from helpers import close\nassert close(f(1), 2)",
        "from constants import WON\nassert f(1) == WON",
        "with self.assertRaises((KeyError, TypeError)):\n f(1)",
        "with self.assertRaises(KeyError):\n b = Box()\n b.put(1)\n b.put(2)",
        "try: f(1); assert False\nexcept Exception: pass",
        "assert f(nowhere) == 1",
        "assert 1 + 1 == 2",
        "b = Box()\nwhile not b.is_full():\n b.put(1)\nassert b.size(1) == 3",
        "if g(1):\n return\nassert f(1) == 1",
        "import random\nrandom.seed(1)\nassert f(1) == 1",
        "import datetime\nassert f(datetime.date.today()) == 1",
        "from unittest.mock import patch\nwith patch('builtins.input'):\n assert f(1) == 1",
        "from unittest.mock import ANY\nassert f(1) == [1, ANY]",
        "open('a.txt', 'w').write('1')\nassert f('a.txt') == 1",
        "import quiz\nquiz.RATE = 2\nassert f(1) == 2",
        "self.skipTest('later')\nassert f(1) == 1",
    ],
)
def test_a_doubtful_assertion_gives_no_case(body):
    assert texts(of_tests(body, "assert Box(0).last == 0")) == ["Box(0).last"]


# What the other tests leave open


@pytest.mark.parametrize(
    ("other", "strict", "kept"),
    [
        ("assert sorted(f(6)) == [2, 3]", "assert f(1) == []", ["sorted(f(6))"]),
        ("self.assertCountEqual(f(6), [2, 3])", "assert f(1) == []", ["list(f(6))"]),
        ("assert f(6).lower() == 'six'", "assert f(0) == ''", ["f(6).lower()"]),
        ("assert f(6)", "assert f(1) == False", ["bool(f(6))"]),
        ("assert f(6) in (2, 3)", "assert f(2) == 2", []),
        ("assert f(6) in (2, 3)", "assert f(1) is None", ["f(1) is None"]),
        ("assert f(6) in (2, 3)", "assert g(2) == 2", ["g(2)"]),
        ("xs = [2, 1]\nf(xs)\nassert xs[0] < 2", "xs = [1]\nf(xs)\nassert xs == [1]", []),
        ("assert isinstance(f(6), list)", "assert f(1) == []", ["f(1)"]),
        ("x = f(6)\nassert len(x) == 1\nassert x == [6]", "assert f(1) == []", ["f(6)", "f(1)"]),
    ],
)
def test_no_case_demands_what_another_test_waives(other, strict, kept):
    assert texts(of_tests(other, strict)) == kept


def test_a_function_has_its_widest_tolerance_in_every_case():
    found = of_tests("assert f(0) == 0", "self.assertAlmostEqual(f(1), 1, 2)", "assert g(0) == 0")
    assert [call.tolerance for call in found] == [0.01, 0.01, None]


# The statements before an assertion


@pytest.mark.parametrize(
    ("body", "cases"),
    [
        ("xs = [1, 2]\nwant = 3\ngot = f(xs)\nassert got == want", ["f([1, 2])"]),
        ("n = 3\nassert f(n, n) == 9", ["n = 3; f(n, n)"]),
        ("xs = [2]\nwant = sorted(xs)\nf(xs)\nassert want == xs", ["xs = [2]; f(xs); xs"]),
        ("xs = [1]\nys = f(xs)\nassert ys == xs", ["f([1])"]),
        ("x = f(1)\ny = f(2)\nassert x == 1\nassert y == 2", ["f(1)", "f(2)"]),
        ("g(1)\nassert f(2) == 3 and f(3) == 4", ["g(1); f(2)", "g(1); f(3)"]),
        ("x, y = f(1)\nassert y == 2", ["x, y = f(1); y"]),
        ("n = 1\nn += 1\nassert f(n) == 2", ["f(1 + 1)"]),
        ("def twice(x): return 2 * x\nassert f(twice, 1) == 2", ["f(lambda x: 2 * x, 1)"]),
        (
            "b = Box([1, 2])\nassert b.pop() == 2\nassert len(b) == 1\nassert b.pop() == 1",
            [
                "Box([1, 2]).pop()",
                "b = Box([1, 2]); b.pop(); len(b)",
                "b = Box([1, 2]); b.pop(); b.pop()",
            ],
        ),
        (
            "a = Box(1)\nb = Box(a)\na.size = 2\nassert b.size == 2",
            ["a = Box(1); b = Box(a); a.size = 2; b.size"],
        ),
        (
            "b = Box(1)\nwith pytest.raises(KeyError): b.get(5)\nassert b.get(1) == 1",
            ["Box(1).get(5)", "Box(1).get(1)"],
        ),
        (
            "b = Box(1)\nb.put(2)\nb = Box(b)\nassert b.size == 1",
            ["b = Box(1); b.put(2); Box(b).size"],
        ),
        (
            "b = Box()\nfor x in (3, 6):\n b.put(x)\nassert b.total() == 9",
            ["b = Box(); [b.put(x) for x in (3, 6)]; b.total()"],
        ),
        ("for n in range(-1, 1):\n with self.subTest(n=n):\n  assert f(n) == n", ["f(-1)", "f(0)"]),
        ("for x, y in {'a': 1, 'b': 2}.items():\n assert f(x) == y", ["f('a')", "f('b')"]),
        (
            "for n, (x, y) in enumerate(zip('ab', [5, 6])):\n assert f(n, x) == y",
            ["f(0, 'a')", "f(1, 'b')"],
        ),
        (
            "for case in [{'in': (1, 2), 'out': 3}]:\n assert f(*case['in']) == case['out']",
            ["f(1, 2)"],
        ),
        (
            "for case in [([2], [2])]:\n f(case[0])\n assert case[0] == case[1]",
            ["case_item = [2]; f(case_item); case_item"],
        ),
        ("xs = [1]\nxs.pop()\nfor x in xs:\n assert f(x) == 1", []),
    ],
)
def test_a_case_has_the_statements_that_it_needs(body, cases):
    assert texts(of_tests(body)) == cases


@pytest.mark.parametrize(
    ("rows", "cases"),
    [
        ("enumerate('ab', 1)", ["f(1, 'a')", "f(2, 'b')"]),
        ("enumerate('ab', start=-1)", ["f(-1, 'a')", "f(0, 'b')"]),
        ("enumerate('ab', start=g(1))", []),
        ("zip([5, 6], 'ab', strict=True)", ["f(5, 'a')", "f(6, 'b')"]),
    ],
)
def test_numbered_rows(rows, cases):
    assert texts(of_tests(f"for n, x in {rows}:\n assert f(n, x) == 1")) == cases


@pytest.mark.parametrize(
    ("body", "case"),
    [
        ("n = 1\nx = f(n)\nwhy = f'{n} {x}'\nself.assertEqual(x, 2, msg=why)", "f(1)"),
        ("n = [1]\nx = f(n)\nwhy = '%s %s' % (n, x)\nself.assertEqual(x, 2, why)", "f([1])"),
        ("x = f(1)\na = '{}'.format(x)\nb = 'Got ' + a\nassert x, b", "bool(f(1))"),
        ("x = f(1) == 2\nwhy = f'{x}'\nself.assertTrue(x, why)", "f(1)"),
        ("n, m = [1], [2]\nf(n)\nwhy = f'{n} {m}'\nassert n == m, why", "n = [1]; f(n); n"),
        ("row = [1], 2\na, b = deepcopy(row)\nassert f(*row) == 3, f'{a} {b}'", "f([1], 2)"),
        ("n = [1]\nbefore = deepcopy(n)\nassert f(n) == before", "f([1])"),
        ("def same(a, why):\n assert a == 1, why\nx = f(1)\nsame(x, f'{x}')", "f(1)"),
        ("x = f(1)\nwhy = f'{sorted(x)}'\nassert sorted(x) == [1], why", "sorted(f(1))"),
        ("b = Box(1)\nfirst = b.items[0]\nassert b.size == 1", "Box(1).size"),
        # What a message does to an object stays, and so does a text that is more than a message.
        (
            "b = Box(1)\nwhy = f'{b.pop()}'\nassert b.pop() == 1, why",
            "b = Box(1); b.pop(); b.pop()",
        ),
        ("x = f(1)\ntext = f'{x}'\nassert text == '1', text", "x = f(1); f'{x}'"),
        ("text = 'a'\ntext += 'b'\nassert f(text) == 1, text", "f('a' + 'b')"),
    ],
)
def test_a_case_has_nothing_that_only_a_message_or_the_expected_value_needs(body, case):
    assert texts(of_tests(f"from copy import deepcopy\n{body}")) == [case]


def test_set_ups_helpers_constants_and_inherited_tests():
    found = found_in("""
        import unittest
        import quiz
        ROLLS = [3, 6]
        class Shared:
            def setUp(self):
                self.game = quiz.Game(self.PINS)
            def check(self, rolls, want=0):
                for roll in rolls:
                    self.game.roll(roll)
                self.assertEqual(self.game.score(), want)
            def test_open(self):
                self.check(ROLLS, want=9)
        class Ten(Shared, unittest.TestCase):
            PINS = 10
        class Nine(Ten):
            PINS = 9
            def setUp(self):
                super().setUp()
                self.game.start()
            @unittest.skip("later")
            def test_later(self):
                self.check([1])
    """)
    fed = "[game.roll(roll) for roll in ROLLS]; game.score()"
    assert found == [
        SuiteCall("Ten::test_open", f"ROLLS = [3, 6]; game = Game(10); {fed}"),
        SuiteCall("Nine::test_open", f"ROLLS = [3, 6]; game = Game(9); game.start(); {fed}"),
    ]


def test_an_object_that_tests_share_is_in_no_case():
    assert texts(found_in("""
        import unittest
        from quiz import *
        bank, SIZES = Bank(1), [1]
        shop = Shop(1)
        PRICES = [1]
        PRICES.append(2)
        class T(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                cls.till, cls.coins = Till(1), [5]
            def test_all(self):
                assert bank.pay(1) == shop.pay(1) == 1
                assert shop.sell(1) == 1
                assert total(PRICES) == 3
                assert self.till.take(1) == 1
                assert change(self.coins) == 5
    """)) == ["change([5])"]  # fmt: skip


def test_pytests_fixtures_and_parameters():
    found = found_in("""
        import pytest
        from quiz import Cart, price as cost, Empty as Nothing
        CASES = [("tea", 2), pytest.param("jam", 3, id="j"), pytest.param("x", 0, marks=slow)]
        @pytest.fixture
        def empty():
            yield Cart()
            print("done")
        @pytest.fixture()
        def cart(empty):
            empty.add("tea")
            return empty
        @pytest.fixture(scope="module")
        def shared():
            return Cart()
        @pytest.mark.parametrize("count", [1, 2])
        @pytest.mark.parametrize("item, each", CASES)
        def test_price(item, each, count):
            assert cost(item, count) == each * count
        class TestCart:
            def test_total(self, cart):
                assert cart.total() == 2
            def test_empty(self, empty):
                with pytest.raises(Nothing):
                    empty.pay(1)
        def test_shared(shared):
            assert shared.count(1) == 0
        def test_printed(capsys):
            assert cost("a", 1) == 0
        @pytest.mark.xfail
        def test_later():
            assert cost("b", 1) == 0
    """)
    assert found == [
        *(SuiteCall("test_price", f"price({x!r}, {n})") for n in (1, 2) for x in ("tea", "jam")),
        SuiteCall("TestCart::test_total", "empty = Cart(); empty.add('tea'); empty.total()"),
        SuiteCall("TestCart::test_empty", "Cart().pay(1)", raises="Empty"),
    ]


@pytest.mark.parametrize(
    ("imports", "call", "text"),
    [
        ("import shop.till", "shop.till.pay(shop.till.CASH)", "pay(CASH)"),
        ("import shop.till as t", "t.pay(1)", "pay(1)"),
        ("from shop import till", "till.pay(1)", "pay(1)"),
        ("from shop.till import *", "pay(max(1, 2))", "pay(max(1, 2))"),
        (
            "from shop.till import pay\nfrom fractions import Fraction as F",
            "pay(F(1, 2))",
            "from fractions import Fraction as F; pay(F(1, 2))",
        ),
        ("from shop import till\npay = [1]", "till.pay(pay, pay)", "pay2 = [1]; pay(pay2, pay2)"),
    ],
)
def test_names_are_those_that_the_module_defines(imports, call, text):
    code = f"{imports}\ndef test_it():\n assert {call} == 1"
    assert texts(found_in(code, module="shop.till")) == [text]


# Doctests and notebooks


def test_the_doctests_of_a_template():
    found = found_in(
        '''
        def find(xs, x):
            """
            >>> xs = [4, 5]
            >>> find([], 1)
            >>> find(xs, 5) == 1
            True
            >>> find(None, 5)
            Traceback (most recent call last):
            ...
            TypeError: no list
            >>> find([1], 1)  # doctest: +SKIP
            0
            """
        def sum(n):
            """
            >>> sum(2)
            1 + 2
            3
            >>> print(mean([1, 2]))
            1.5
            >>> table(9)  # doctest: +ELLIPSIS
            1 2 ... 9
            >>> 1 <= roll(6) <= 6
            True
            """
        class Link:
            """
            >>> s = Link(1)
            >>> s.add(2)
            >>> s
            Link(1, Link(2))
            >>> print(s)
            <1 2>
            """
        ''',
        "quiz.py",
    )
    assert all(call.prints for call in found)
    assert [call[:3] for call in found] == [
        ("Link", "s = Link(1); s.add(2); repr(s)", ""),
        ("Link", "s = Link(1); s.add(2); print(s)", ""),
        ("find", "find([], 1) is None", ""),
        ("find", "find([4, 5], 5)", ""),
        ("find", "find(None, 5)", "TypeError"),
        ("sum", "sum(2)", ""),
        ("sum", "mean([1, 2])", ""),
    ]


def test_a_text_of_doctests_has_only_the_names_that_it_imports():
    found = found_in(">>> from quiz import f\n>>> f(1)\n2\n>>> g(1)\n2\n", "quiz.txt")
    assert found == [SuiteCall("quiz.txt", "f(1)", prints=True)]


def test_a_notebooks_cells_and_no_secret_of_one_in_the_next():
    def locked(name, code, **about):
        return dedent(code), {"grade_id": name, "locked": True, **about}

    book = notebook(
        locked("given", "from nose.tools import assert_equal\nbasket = Basket([1])"),
        ("def squares(n): ...", {"grade_id": "answer", "solution": True}),
        locked(
            "first",
            """
            assert_equal(squares(2), [1, 4])
            basket.add(2)
            ### BEGIN HIDDEN TESTS
            assert basket.take(77) == 0
            ### END HIDDEN TESTS
            print("Passed")
            """,
            grade=True,
        ),
        locked("chance", "assert squares(random.randint(1, 1)) == [1]", grade=True),
        locked("last", "assert math.isclose(basket.mean(), math.sqrt(2.25))", grade=True),
    )
    assert [call[:2] for call in calls_in(SuiteFile("quiz.ipynb", book.encode()), "quiz")] == [
        ("first", "squares(2)"),
        ("first", "basket = Basket([1]); basket.add(2); basket.take(77)"),
        ("last", "basket = Basket([1]); basket.add(2); basket.mean()"),
    ]


# Limits


def test_a_file_gives_at_most_2000_cases():
    rows = [(n, n) for n in range(2_100)]
    found = of_tests(f"for x, y in {rows}:\n assert f(x) == y")
    assert texts(found) == [f"f({n})" for n in range(2_000)]


def test_a_case_has_at_most_50_statements():
    found = of_tests("b = Box()\nfor n in range(1_000_000_000):\n assert b.put(n) == 1")
    assert max(len(ast.parse(text).body) for text in texts(found)) == 50


@pytest.mark.parametrize(
    "body",
    [
        "assert g(" + "+".join("1" * 900) + ") == 1",
        "assert g(0x" + "f" * 5_000 + ") == 1",
        "assert g([" + "1," * 5_001 + "]) == 1",
        "self.assertAlmostEqual(g(1), 1, places=1e999)",
        "def again(n):\n again(n)\n again(n)\nagain(g(1))",
        "self.assertEqual()\nself.assertRaises()\nself.assertTrue(*g(1))",
    ],
    ids=range(6),
)
def test_odd_code_costs_only_its_own_test(body):
    assert texts(of_tests(body, "assert f(1) == 1")) == ["f(1)"]


def test_a_file_that_is_too_long_to_follow_gives_no_case(monkeypatch):
    monkeypatch.setattr(calls, "_MOST_NODES", 10_000)
    loops = "".join(f"{' ' * depth}for n in range(99):\n" for depth in range(6))
    assert of_tests("assert f(1) == 1", f"{loops}      assert g(n) == 1") == []
