"""One mistake makes one card and two make two, and each card says what mending it wins back."""

import pytest

from mazemark._feedback.feedback import Feedback
from mazemark._feedback.texts import of_card
from mazemark._grading.opening import open_graded
from submissions import changed, mazemark, write_tree

MODEL = """\
def total(numbers):
    if len(numbers) == 0:
        return -1
    result = 0
    for number in numbers:
        if number > 50:
            number = 50
        result += number
    return result


def twice(numbers):
    return 2 * total(numbers)
"""
GENERATOR = """
def generate(random, size):
    numbers = [random.choice([2, 3, 4, 7, 8, 9, 60, 70]) for _ in range(random.randrange(5))]
    return f"{random.choice(['total', 'total', 'twice'])}({numbers})"
"""
SCHEME = 'version = 2\nmodule = "sums"\nmodel = "model.py"\n'
CASES = "total([1, 5])", "total([6, 11])", "total([1, 4242])", "total([4242, 99])", "twice([5, 77])"
EMPTY, CAP = ("return -1", "return 0"), ("number = 50", "number = 51")
CRASH, SIGN = ("in numbers:", "in result:"), ("result += number", "result -= number")
ALONE = "2 * total(numbers)", "2 * (sum(min(n, 50) for n in numbers) or -1)"
START = "result = 0", "result = 1"


def with_faults(*faults):
    source = MODEL
    for old, new in faults:
        source = changed(old, new, source)
    return source


PROGRAMS = {
    "cap": [CAP],
    "empty": [EMPTY],
    "start": [START],
    "sign": [SIGN],
    "empty_and_cap": [EMPTY, CAP],
    "start_and_cap": [START, CAP],
    "crash_and_cap": [CRASH, CAP],
    "crash_and_sign": [CRASH, SIGN],
    "no_cure": [("return result", "return str(result)[::-1] + 'a'")],
    "nearly": [("return result", "return min(result, 8)"), ALONE],
    "masked": [("return result", "return [str(result), 'a'][len(numbers)]")],
}


def marked(folder, assignment, programs):
    """Return each program's mark, cards, cards before the deadline, and files."""
    write_tree(folder / "sums", {"model.py": MODEL, "generate.py": GENERATOR, **assignment})
    write_tree(folder / "in", {f"{n}/sums.py": with_faults(*PROGRAMS[n]) for n in programs})
    mazemark("grade", folder / "in", "--scheme", folder / "sums", "--out", folder / "out", "--hunt")
    with open_graded(folder / "out") as graded:
        feedback, found = Feedback(graded, show_cases=False), {}
        for row in graded.rows:
            files = graded.files(row)
            cards = feedback.cards(row, files), feedback.hunted_cards(row, files)
            found[row.submission] = row.mark, *cards, files
        return found


def calls(cases):
    return {
        "assignment.toml": f'{SCHEME}generator = "generate.py"\n'
        '[groups.calls]\nfeed = "call"\nmarks = 5\n',
        "cases/secret.txt": "\n".join(cases),
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return marked(tmp_path_factory.mktemp("mistakes"), calls(CASES), PROGRAMS)


def by_line(cards):
    return {card.example.lines[0].line: card for card in cards}


@pytest.mark.parametrize(("name", "line"), [("cap", 7), ("empty", 3), ("start", 4), ("sign", 8)])
def test_one_mistake_in_two_functions_values_makes_one_card(results, name, line):
    mark, [card], *_ = results[name]
    assert (card.cost, card.regained, card.example.lines[0].line) == (5 - mark, 5 - mark, line)
    assert "The same mistake also shows as “wrong value of" in card.summary


def test_a_mistake_that_no_test_meets_is_not_charged_for_another(results):
    costly, free = results["empty_and_cap"][1]
    assert (costly.price, free.price) == ("−3.00 in 3 tests", "no marks lost")
    assert list(by_line([costly, free])) == [7, 3]
    assert free.example.text.endswith("([])")
    assert not costly.example.text.endswith("([])")
    assert costly.title != free.title


@pytest.mark.parametrize(
    ("name", "lines", "left"),
    [
        ("start_and_cap", (4, 7), ("cap", "start")),
        ("crash_and_cap", (5, 7), ("cap", None)),
        ("crash_and_sign", (5, 8), ("sign", None)),
    ],
)
def test_mending_one_of_two_mistakes_wins_back_what_its_card_says(results, name, lines, left):
    mark, cards, *_ = results[name]
    assert len(cards) == 2
    assert sum(card.cost for card in cards) == 5 - mark
    for line, other in zip(lines, left, strict=True):
        card = by_line(cards)[line]
        assert card.regained == (results[other][0] if other else 0) - mark
        assert ("Fixing this alone wins back 2.00" in card.summary) == (card.regained == 2)
        assert ("both must be fixed" in card.summary) == (card.regained == 0)


def test_a_hidden_mistake_shows_neither_the_others_crash_nor_any_changed_code(results):
    _, cards, _, files = results["crash_and_sign"]
    hidden = by_line(cards)[8]
    assert hidden.title.startswith("a hidden mistake in t")
    text = of_card(hidden, files)
    assert "Expected:" in text
    assert "> 8          result -= number" in text
    assert not any(words in text for words in ("TypeError", "Observed", "in numbers:"))


def test_examples_and_lines_do_not_depend_on_the_secret_cases(results, tmp_path):
    name = "empty_and_cap"
    _, cards, hunted, files = results[name]
    assert not any("4242" in of_card(card, files) for card in cards)
    _, _, others, _ = marked(tmp_path, calls(["total([1, 1, 1])"]), [name])[name]
    assert [of_card(c, files) for c in hunted] == [of_card(c, files) for c in others]
    assert [card.title for card in hunted] == [card.title for card in others]


SUITE = """\
import unittest
from sums import total


class Sums(unittest.TestCase):
    def test_small(self):
        self.assertEqual(total([1, 5]), 6)

    def test_large(self):
        self.assertEqual(total([1, 80]), 51)

    def test_all_large(self):
        self.assertEqual(total([90, 80]), 100)

    def test_empty(self):
        self.assertEqual(total([]), -1)
"""


@pytest.mark.parametrize("file", ["public/test_sums.py", "test_sums.py"])
def test_a_suites_tests_that_one_mistake_fails_share_a_card(tmp_path, file):
    scheme = f'{SCHEME}[groups.suite]\ntests = ["{file}"]\nmarks = 4\n'
    found = marked(tmp_path, {"assignment.toml": scheme, file: SUITE}, ["cap", "no_cure"])
    [card] = found["cap"][1]
    assert (card.price, card.example.lines[0].line, card.is_sure) == ("−2.00 in 2 tests", 7, True)
    [card] = found["no_cure"][1]
    assert (card.price, card.is_sure) == ("−3.00 in 3 tests", False)


def test_a_change_that_is_only_nearly_right_makes_no_second_mistake(results):
    [card] = [card for card in results["nearly"][1] if card.tests]
    assert "may fail for more than one reason" in card.summary
    assert not any("mistake" in card.title for card in results["nearly"][1])


def test_a_fault_that_a_crash_may_hide_is_not_said_to_be_free(results):
    crash, *others = results["masked"][1]
    assert crash.title.startswith("crash: IndexError")
    assert [card.price for card in others if "of total" in card.title] == ["not charged separately"]
