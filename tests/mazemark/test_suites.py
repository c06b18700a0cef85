"""A course's pytest, unittest and doctest tests give their own runner's verdicts."""

import json
import re
import subprocess
import sys

import pytest

from mazemark._core.unconfined import UnconfinedRunner
from mazemark._sandbox import runners
from submissions import changed, marks_table, mazemark, write_tree
from suites import BANK

PYTEST = """
    import logging
    from pathlib import Path
    from unittest import mock

    import pytest

    import bank
    from bank import *
    from helpers import opened

    @pytest.fixture(scope="module")
    def shared():
        return Account(1)

    def test_first(shared):
        "Deposits add up"
        shared.deposit(2)
        assert shared.balance == 3

    def test_second_sees_the_first(shared):
        assert shared.balance == 3

    @pytest.mark.parametrize("n, expected", [(0, 0), (0.1, 0.2), (3, 6)])
    def test_double(n, expected):
        assert double(n) == pytest.approx(expected)

    def test_from_conftest(rich):
        assert rich.balance > opened(1).balance

    def test_capture(capsys, tmp_path, monkeypatch, caplog):
        monkeypatch.chdir(tmp_path)
        Path("a").write_text("b")
        print(double(Path("a").read_text()))
        logging.warning("w")
        assert capsys.readouterr().out == "bb\\n" and caplog.messages == ["w"]

    def test_data():
        assert double(int((Path(__file__).parent / "data" / "n.txt").read_text())) == 8

    def test_mock():
        with mock.patch("bank.double", return_value=7) as fake, mock.patch("builtins.sorted"):
            assert bank.double(1) == 7
        fake.assert_called_once_with(mock.ANY)

    @pytest.mark.xfail(strict=True)
    def test_known_gap():
        assert double(1) == 3

    class TestRefusals:
        def test_none(self):
            with pytest.raises(TypeError):
                double(None)
"""
UNITTEST = """
    import unittest
    from unittest.mock import patch

    from bank import Account, double

    class BankTest(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            cls.account = Account(double(1))

        def test_b_sees_a(self):
            self.assertEqual(self.account.balance, 5)

        def test_a(self):
            self.account.deposit(3)
            self.assertEqual(5, self.account.balance, "deposits add up")

        def test_each(self):
            for n in 0, 1, 2:
                with self.subTest(n=n):
                    self.assertAlmostEqual(double(n), 2 * n)

        @unittest.expectedFailure
        def test_gap(self):
            self.assertEqual(double(1), 3)

    class Other(unittest.TestCase):
        @patch("builtins.input", return_value="4")
        def test_input(self, _):
            self.assertIn(Account(int(input())).balance, [4])

    unittest.main()
"""
STUDENTS = {
    "right": BANK,
    "triples": changed("2 * n", "3 * n", BANK),
    "forgets": changed("+= amount", "= amount", BANK),
    "crashes": changed("2 * n", "2 * n if n != 1 else 1 / 0", BANK),
    "broken": BANK + "def f(:",
    "empty": "",
}


def own_verdicts(course, source, *command, pattern):
    write_tree(course.folder, {"bank.py": source})
    run = subprocess.run([sys.executable, "-B", *command], cwd=course.folder, capture_output=True)
    return re.findall(pattern, (run.stdout + run.stderr).decode(), re.MULTILINE)


def test_pytest_gives_the_verdicts_of_a_pytest_process(course):
    course.has(
        {
            "test_bank.py": PYTEST,
            "conftest.py": "import pytest\n@pytest.fixture\ndef rich():\n"
            "    from bank import Account\n    return Account(9)",
            "helpers.py": "import bank\nopened = lambda n: bank.Account(n)",
            "data/n.txt": "4",
            "unused.txt": "",
            "bank.py": BANK,
        }
    )
    assert course.grade(**STUDENTS)["right"] == "11"
    assert "Provided: conftest.py, data/n.txt, helpers.py\n" in course.run.output
    assert course.titles[:3] == ["Deposits add up", "Second sees the first", "Double, case 1"]
    options = "-m", "pytest", "-v", "--disable-plugin-autoload", "-p", "no:cacheprovider"
    for name, source in STUDENTS.items():
        words = own_verdicts(course, source, *options, pattern=r"^test_bank.py::\S+ ([A-Z]+)")
        theirs = "".join("." if word in ("PASSED", "XFAIL") else "F" for word in words)
        assert course.passed[name] == (theirs or "F" * 11), name
    assert len(set(course.passed.values())) >= 4


@pytest.mark.parametrize("how", ["forked", "fresh", "as on other systems", "under pytest"])
def test_unittest_keeps_its_order_its_fixtures_and_its_subtests(course, how, monkeypatch):
    options = {"fresh": ["--fresh"], "as on other systems": ["--no-sandbox"]}.get(how, [])
    if "--no-sandbox" in options:
        monkeypatch.setattr(runners, "_new_runner", UnconfinedRunner)
    conftest = {"conftest.py": ""} if how == "under pytest" else {}
    course.has({"test_bank.py": UNITTEST} | conftest).grade(*options, **STUDENTS)
    assert course.titles == ["A", "B sees a", "Each", "Gap", "Input"]
    assert course.passed == {
        "right": ".....",
        "triples": "FFFF.",
        "forgets": "FF...",
        "crashes": "FFFF.",  # in setUpClass
        "broken": "FFFFF",
        "empty": "FFFFF",
    }


ORDERED = {
    "pytest": """
        from bank import double
        seen = []
        def test_1(): seen.append(double(1))
        def test_2(): assert double(2) == 4
        def test_3(): assert seen == [double(1)]
    """,
    "unittest": """
        import unittest
        from bank import double
        seen = []
        class T(unittest.TestCase):
            def test_1(self): seen.append(double(1))
            def test_2(self): assert double(2) == 4
            def test_3(self): assert seen == [double(1)]
    """,
}


@pytest.mark.parametrize("runner", ORDERED)
def test_a_hang_or_a_crash_costs_one_test(course, runner):
    ways = {
        "loops": "while True: pass",
        "sleeps": "__import__('time').sleep(60)",
        "exits": "__import__('os')._exit(0)",
        "quits": "raise SystemExit(0)",
        "interrupts": "raise KeyboardInterrupt",
        "aborts": "__import__('os').abort()",
        "hoards": "bytearray(1 << 40)",
    }
    students = {
        name: f"def double(n):\n    if n == 2:\n        {way}\n    return 2 * n"
        for name, way in ways.items()
    }
    marks = course.has({"test_bank.py": ORDERED[runner]}).grade("--timeout", "1", **students)
    assert course.passed == dict.fromkeys(ways, ".F.")
    assert marks["loops"] == "2 time-out"


def test_each_test_has_the_time_limit_to_itself_and_may_print(course):
    slow = "import time\ndef double(n):\n    time.sleep(0.5); print('x' * 50_000)\n    return 2 * n"
    course.has({"test_bank.py": ORDERED["unittest"]})
    assert course.grade("--timeout", "1", slow=slow) == {"slow": "3"}


def test_a_submission_that_outlasts_the_first_pass_is_run_in_full(course):
    slow = "import time\ndef double(n):\n    time.sleep(2 * (n == 2))\n    return 2 * n"
    assert course.has({"test_bank.py": ORDERED["unittest"]}).grade(slow=slow) == {"slow": "3"}


def test_a_clean_up_that_hangs_costs_no_later_test(course):
    tests = """
        import unittest
        import bank
        class A(unittest.TestCase):
            def test_a(self): bank.double(1)
            @classmethod
            def tearDownClass(cls): bank.close()
        class B(unittest.TestCase):
            def test_b(self): bank.double(1)
    """
    work = BANK + "def close():\n    while True: pass"
    assert course.has({"test_bank.py": tests}).grade("--timeout", "0.5", ann=work) == {"ann": "2"}


def test_skipped_tests_earn_no_marks(course):
    tests = """
        import pytest
        import bank
        @pytest.mark.skip
        def test_never(): pass
        def test_not_this_year(): pytest.skip("later")
        @pytest.mark.skipif(not hasattr(bank, "double"), reason="optional")
        def test_bonus(): assert bank.double(1) == 2
        def test_account(): assert bank.Account().balance == 0
    """
    lazy = BANK.partition("def double")[0]
    assert course.has({"test_bank.py": tests}).grade(ann=BANK, bo=lazy) == {"ann": "2", "bo": "1"}
    assert course.total == 2
    assert "are skipped, so they earn no marks: test_never" in course.run.stderr


TEMPLATE = '''
    import construct

    def double(n):
        """Return twice n.

        >>> double(2)
        4
        >>> double(None)
        Traceback (most recent call last):
        TypeError: no
        """
        "*** YOUR CODE HERE ***"

    class Account:
        def deposit(self, amount):
            """
            >>> a = Account(); a.deposit(0.5); print(a.balance)  # doctest: +ELLIPSIS
            0...
            """

    def helper():
        "No examples."
'''


def test_a_templates_docstrings_are_its_tests_and_a_students_change_nothing(course):
    strict = changed("return 2 * n", "if n is None: raise TypeError('no')\n    return 2 * n", BANK)
    course.has({"bank.py": TEMPLATE, "construct.py": ""})
    students = {
        "right": "import construct\n" + strict,
        "lax": BANK,
        "rewrites": "def double(n):\n    '>>> 1\\n1'",
    }
    assert course.grade(**students) == {"right": "2", "lax": "1", "rewrites": "0"}
    assert course.titles == ["Account.deposit", "double: Return twice n."]
    said = course.check(changed("2 * n", "n", BANK))
    assert "Failing line:\n    >>> double(2)\n  Expected:\n  > 4\n  Observed:\n  > 2" in said


def test_a_templates_own_options_for_doctest_apply(course):
    template = (
        TEMPLATE.replace("  # doctest: +ELLIPSIS", "")
        + """
    class Tester: pass
    if __name__ == "__main__": doctest.testmod(optionflags=doctest.ELLIPSIS)
    """
    )
    assert course.has({"bank.py": template}).grade(ann=BANK) == {"ann": "1"}


def test_a_skip_that_depends_on_the_students_code_leaves_the_test_in(course):
    tests = """
        import inspect, pytest, bank
        has_it = inspect.isfunction(getattr(bank, "double", None))
        @pytest.mark.skipif(not has_it, reason="optional")
        def test_bonus(): assert bank.double(1) == 2
    """
    assert course.has({"test_bank.py": tests}).grade(ann=BANK, bo="") == {"ann": "1", "bo": "0"}


def test_a_students_own_tests_are_not_run(course):
    work = BANK + "def test_0(): globals()['Account'].__init__ = None"
    tests = "from bank import *\ndef test_1(): assert Account(1).balance == 1"
    assert course.has({"test_bank.py": tests}).grade(ann=work) == {"ann": "1"}


def test_a_text_file_of_doctests(course):
    course.has({"checks.txt": "Try it:\n\n>>> from bank import double\n>>> double(2)\n4\n"})
    assert course.grade(ann=BANK, bo=STUDENTS["triples"]) == {"ann": "1", "bo": "0"}


GRADESCOPE = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import *
    from bank import Account, double

    class TestBank(unittest.TestCase):
        @weight(2.5)
        @number("1.10")
        def test_double(self):
            "Doubles one"
            self.assertEqual(double(1), 2)

        @partial_credit(4)
        @number("1.2")
        def test_partial(self, set_score=None):
            set_score(sum(double(n) == 2 * n for n in (0, 1, 2)) * 4 / 3)

        @weight(1)
        @visibility("after_published")
        def test_secret(self):
            self.assertEqual(double(7001), 14002)

        @weight(1)
        @hide_errors("Think about negatives.")
        def test_silent(self):
            self.assertEqual(double(-7002), -14004)

        def test_unweighted(self):
            self.assertEqual(double(5), 10)

        @leaderboard("speed")
        def test_speed(self, set_leaderboard_value=None):
            set_leaderboard_value(1)
"""
JSON_RUNNER = """
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
JSONTestRunner().run(unittest.defaultTestLoader.discover("."))
"""


def test_gradescope_utils_gives_its_own_runners_scores(course):
    students = {name: STUDENTS[name] for name in ("right", "triples", "crashes")}
    marks = course.has({"test_bank.py": GRADESCOPE}).grade(**students)
    assert marks == {"right": "8.5", "triples": "1.33333", "crashes": "2"}
    mazemark("export", course.out, "--to", "gradescope", "--out", course.root / "export")
    for name, source in students.items():
        [text] = own_verdicts(course, source, "-c", JSON_RUNNER, pattern=r"(?s)\A.+")
        theirs = json.loads(text)["tests"]
        [path] = (course.root / "export").glob(f"{name}*/*.json")
        ours = json.loads(path.read_text())["tests"]
        for one, other in zip(theirs, ours, strict=True):
            assert one.get("score", 0) == pytest.approx(other["score"], abs=1e-5)
            assert (one["status"], one.get("number")) == (other["status"], other.get("number"))
        assert ours[0]["name"] == theirs[0]["name"] == "Doubles one"
    page = course.page("triples")
    assert page.index("1.2 Partial") < page.index("1.10 Doubles one")
    assert "Think about negatives." in page
    assert "−2.67 in 1 test" in page
    assert "7001" not in page
    assert "7002" not in page


def test_groups_scale_their_suites_and_mix_with_cases(course):
    scheme = """
        version = 2
        module = "bank"
        model = "model.py"
        [groups.suite]
        tests = ["test_bank.py"]
        marks = 6
        forbid = ["round"]
        [groups.calls]
        feed = "call"
        marks = 1
    """
    files = {"assignment.toml": scheme, "model.py": BANK, "cases/a.txt": "Account(3).balance"}
    course.has(files | {"test_bank.py": ORDERED["pytest"]})
    rounds = changed("2 * n", "round(2 * n)", BANK)
    assert course.grade(ann=BANK, bo=STUDENTS["triples"], cy=rounds) == {
        "ann": "7",
        "bo": "5",
        "cy": "1 forbidden: round (bank.py, line 10)",
    }


def test_a_class_is_resumed_voided_adjusted_explained_and_rescued(course):
    course.has({"test_bank.py": ORDERED["pytest"]})
    slip = changed("def double(n):", "def double(n)", BANK)
    course.grade(ann=STUDENTS["triples"], bo=slip)
    assert "Test 2 (as when marked)" in mazemark("explain", course.out, "ann").stdout
    mazemark("rescue", course.out, "--accept", "bo")
    tutor = write_tree(course.root, {"t.csv": "submission,change\nann,-2.5\n"}) / "t.csv"
    mazemark("grade", "--out", course.out, "--void", "test_2", "--adjustments", tutor)
    assert [row["mark"] for row in marks_table(course.out).values()] == ["0.50", "3.00"]
    write_tree(course.folder, {"test_bank.py": "def test_new(): pass"})
    assert "has changed since" in mazemark("grade", "--out", course.out, status=1).stderr


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        (
            "n = 2; assert double(n) == 4, 'twice'",
            "Message:\n    twice\n  Values:\n    n is 2\n  Expected:\n  > 4\n  Observed:\n  > 6",
        ),
        ("unittest.TestCase().assertEqual(4, double(2), 'twice')", "twice\n  Expected:\n  > 4"),
        ("assert double(2) < double(1)", "double(2) is 6\n    double(1) is 3"),
        ("assert not double(1)", "double(1) is 3"),
        ("double(1)[0]", "TypeError: 'int' object is not subscriptable"),
        ("pytest.fail('no good')", "Message:\n    no good"),
    ],
)
def test_a_failed_assertion_shows_its_line_message_and_values(course, line, shown):
    tests = f"import pytest, unittest\nfrom bank import double\ndef test_doubles_it():\n    {line}"
    said = course.has({"test_bank.py": tests}).check(STUDENTS["triples"])
    assert "✗ Doubles it (−1.00 in 1 test)" in said
    assert f"Failing line:\n    {line}" in said
    assert shown in said
    assert "crash" not in said
