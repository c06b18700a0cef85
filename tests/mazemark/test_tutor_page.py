"""`mazemark tutor`, in a real browser and by keyboard."""

import base64
import gzip
import json
import re
import shutil
from contextlib import suppress

import psutil
import pytest

from browsing import assert_fits_a_phone
from submissions import marks_table, mazemark, write_tree
from tutoring import HOSTILE, SECRET, WRONG, marked_class


@pytest.fixture(scope="module")
def first_marked(tmp_path_factory):
    return marked_class(tmp_path_factory.mktemp("tutoring"))


@pytest.fixture
def folder(first_marked, tmp_path):
    return shutil.copytree(first_marked, tmp_path / "course")


class Tutor:
    """One browser's profile, in which tabs open and close."""

    def __init__(self, context, folder):
        self.context, self.folder, self.errors = context, folder, []

    def open(self, name="T1"):
        self.page = self.context.new_page()
        self.page.on("pageerror", self.errors.append)
        self.page.on("filechooser", lambda chooser: None)  # or the first may be missed
        self.page.goto((self.folder / "tutors" / f"{name}.html").as_uri())
        self.page.wait_for_selector("[aria-current]")
        return self

    def keys(self, *keys):
        """Press each key. A text in a list is typed."""
        for key in keys:
            if isinstance(key, list):
                self.page.keyboard.type(*key)
            else:
                self.page.keyboard.press(key)
            self.page.wait_for_selector("#desk[aria-busy=false]")
        return self

    def save(self):
        with self.page.expect_download() as started:
            self.keys("s")
        started.value.save_as(path := self.folder / started.value.suggested_filename)
        return path

    def load(self, path):
        self.keys("Escape")
        with self.page.expect_file_chooser() as chooser:
            self.keys("o")
        chooser.value.set_files(path)
        self.page.wait_for_selector(f"#message:has-text('{path.name}')")
        return self.page.inner_text("#message")

    def shows(self, selector):
        return self.page.inner_text(selector)


@pytest.fixture
def new_tutor(browser, folder):
    tutors = []

    def new_tutor(name="T1"):
        tutors.append(Tutor(browser.new_context(offline=True), folder).open(name))
        return tutors[-1]

    yield new_tutor
    for each in tutors:
        each.context.close()
        assert each.errors == []


def take(folder, *files):
    options = (word for file in files for word in ("--adjustments", file))
    mazemark("grade", "--out", folder / "out", *options)
    return {id: (row["style"], row["design"]) for id, row in marks_table(folder / "out").items()}


def test_three_students_are_marked_by_keyboard_across_a_closed_tab(new_tutor, folder, visit):
    tutor = new_tutor()
    assert tutor.shows("#left") == "3 of 3 left"
    tutor.keys("1", "j", "c", ["Say what t is."], "Enter", "m", "Enter", ["1,5"], "Enter")
    tutor.keys("w", ["Start from 0."], "Enter", "n")
    tutor.keys("h", "c", ["Half a sent"])
    assert (tutor.shows("#left"), tutor.shows("#unsaved")) == (
        "2 of 3 left",
        "Not saved: 2 students",
    )
    tutor.page.close()

    tutor.open().keys("h", "c", "End", ["ence."], "Enter", "f", "n")
    tutor.keys("c", ["what"], "ArrowDown", "Enter", "g", [HOSTILE], "Enter")
    tutor.keys("a", "Enter", ["No docstring"], "Enter", ["-0.25"], "Enter", "3", "n")
    assert tutor.shows("#left") == "0 of 3 left"
    saved = tutor.save()
    assert tutor.shows("#unsaved") == "All saved"
    assert tutor.page.title() == "T1: marking sums"

    marks = take(folder, saved)
    assert [marks[id] for id in ("ann", "bob", "cyd")] == [
        ("1.00", "1.50"),
        ("2.00", "3.00"),
        ("1.75", "2.00"),
    ]
    mazemark("report", folder / "out")
    pages = {}
    for id in "ann", "bob", "cyd":
        page = visit(folder / "out" / "report" / "students" / f"{id}.html")
        lines = page.locator(".commented, .remark").all_inner_texts()
        pages[id] = [*map(str.strip, lines)], page.inner_text("main")
    assert pages["ann"][0] == ["t = 1", "Say what t is."]
    assert pages["bob"][0] == ["t = 1", "Half a sentence."]
    assert pages["cyd"][0] == ["def total(numbers):", "Say what t is."]
    assert "style\tNames that say nothing\t-1.00" in pages["ann"][1]
    assert ["Start from 0." in text for _, text in pages.values()] == [True, True, False]
    assert HOSTILE in pages["cyd"][1]
    assert page.title() == "cyd: feedback"
    assert_fits_a_phone(page)


def test_a_keystroke_survives_a_crash_of_the_browser(browser, folder):
    def launched():
        options = {"executable_path": shutil.which("chromium"), "offline": True}
        return browser.browser_type.launch_persistent_context(folder / "profile", **options)

    before = set(psutil.Process().children(recursive=True))
    tutor = Tutor(launched(), folder).open().keys("c", ["Unfinish"])
    # This waits its turn behind the writes, as a person's next breath would.
    tutor.page.evaluate(
        """() => new Promise(done => indexedDB.open("mazemark").onsuccess = ({target}) =>
            target.result.transaction("desks").objectStore("desks").count().onsuccess = done)"""
    )
    with tutor.context.expect_event("close"):
        for process in set(psutil.Process().children(recursive=True)) - before:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    with launched() as context:
        assert Tutor(context, folder).open().page.input_value(".remark") == "Unfinish"


def test_changing_an_item_changes_it_for_all_who_have_it(new_tutor, folder):
    tutor = new_tutor().keys("a", "Enter", ["Long"], "Enter", ["-1"], "Enter", "ArrowRight", "4")
    first = tutor.save()
    assert [take(folder, first)[id][0] for id in ("ann", "bob")] == ["1.00", "1.00"]
    tutor.keys("e", "Enter", ["-0.5"], "Enter")
    assert tutor.shows("#unsaved") == "Not saved: 2 students"
    assert [take(folder, tutor.save())[id][0] for id in ("ann", "bob")] == ["1.50", "1.50"]


def test_a_comment_on_a_cause_goes_to_those_with_the_same_wrong_answers(new_tutor, folder):
    others = {
        f"T1/{id}/sums.py": WRONG.replace("1", start) for id, start in (("dan", "2"), ("eve", "1"))
    }
    options = "--out", folder / "out", "--layout", "tutorials/plain"
    mazemark("grade", write_tree(folder / "later", others), *options)
    mazemark("tutor", folder / "out", "--out", folder / "tutors")
    tutor = new_tutor()
    assert tutor.shows(".sharers").split("\n") == ["ann", "t = 1", "bob", "t = 1", "eve", "t = 1"]
    tutor.keys("w", "Tab", "Tab", "Space", "Escape", "w", ["Start from 0."], "Enter")
    tutor.page.close()
    take(folder, tutor.open().save())
    mazemark("report", folder / "out")
    pages = sorted((folder / "out" / "report" / "students").iterdir())
    assert [page.stem for page in pages if "Start from 0." in page.read_text()] == ["ann", "eve"]


def test_an_item_takes_its_marks_off_full_marks_but_not_off_another_typed_mark(new_tutor, folder):
    tutor = new_tutor().keys("f", "1", "ArrowRight", "m", ["1.75"], "Escape", "1")
    marks = take(folder, tutor.save())
    assert [marks[id][0] for id in ("ann", "bob")] == ["1.00", "1.75"]


def test_work_moves_to_another_machine_and_back(new_tutor, folder):
    home, office = new_tutor(), new_tutor()
    first = home.keys("f").save()
    assert office.load(first) == f"Loaded {first.name}."
    second = office.keys("ArrowRight", "1").save()
    home.keys("ArrowRight", "ArrowRight", "m", ["0"], "Escape")
    assert home.load(second) == f"Loaded {second.name}."
    assert home.shows("#unsaved") == "Not saved: 1 student"
    assert "already has" in home.load(first)
    marks = take(folder, second, home.save())
    assert [marks[id][0] for id in ("ann", "bob", "cyd")] == ["2.00", "1.00", "0.00"]


def test_two_machines_that_change_different_students_lose_nothing(new_tutor, folder):
    home, office = new_tutor(), new_tutor()
    office.load(home.keys("f", "ArrowRight", "f").save())
    theirs = office.keys("ArrowRight", "2").save().rename(folder / "office.json")
    ours = home.keys("ArrowLeft", "1").save()
    marks = take(folder, ours, theirs)
    assert [marks[id][0] for id in ("ann", "bob")] == ["1.00", "1.50"]
    home.load(theirs)
    assert home.shows("#unsaved") == "All saved"
    assert take(folder, home.save()) == marks


def test_work_that_is_taken_back_stays_so_in_either_order(new_tutor, folder):
    tutor = new_tutor()
    first, second = tutor.keys("1").save(), tutor.keys("1").save()
    assert take(folder, second, first)["ann"] == ("", "")


def test_an_item_that_is_left_blank_is_dropped(new_tutor, folder):
    tutor = new_tutor().keys("f", "a", "Enter", "Escape")
    tutor.page.wait_for_selector("input.words", state="detached")
    assert take(folder, tutor.save())["ann"] == ("2.00", "3.00")


def test_work_on_students_who_have_left_the_page_can_be_taken_back(new_tutor, folder):
    def split(count):
        mazemark("tutor", folder / "out", "--out", folder / "tutors", "--split", count)

    split(1)
    tutor = new_tutor("share-1").keys(*["f", "n"] * 3)
    assert take(folder, tutor.save())["cyd"] == ("2.00", "3.00")
    tutor.page.close()
    split(2)
    tutor.open("share-1").page.on("dialog", lambda dialog: dialog.accept())
    tutor.page.click("#gone button")
    assert [take(folder, tutor.save())[id][0] for id in ("bob", "cyd")] == ["2.00", ""]


def test_a_comment_on_a_cause_does_not_pass_to_a_newcomer(new_tutor, folder):
    tutor = new_tutor().keys("w", ["Start from 0."], "Enter")
    later = write_tree(folder / "later", {"T1/abe/sums.py": WRONG})
    mazemark("grade", later, "--out", folder / "out", "--layout", "tutorials/plain")
    mazemark("tutor", folder / "out", "--out", folder / "tutors")
    tutor.page.close()
    tutor.open().keys("w", "End", [" Really."], "Enter")
    assert tutor.page.locator(".sharers label:has(:checked)").all_inner_texts() == [
        "ann\nt = 1",
        "bob\nt = 1",
    ]
    take(folder, tutor.save())
    mazemark("report", folder / "out")
    pages = sorted((folder / "out" / "report" / "students").iterdir())
    assert [page.stem for page in pages if "0. Really." in page.read_text()] == ["ann", "bob"]


def test_loading_asks_before_it_replaces_work(new_tutor):
    one, other = new_tutor().keys("m", ["1"], "Escape"), new_tutor().keys("m", ["2"], "Escape")
    questions = []
    one.page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    with one.page.expect_event("dialog"):
        one.page.set_input_files("#file", other.save())
    assert questions == [
        "Both this page and the file have changed ann. OK takes the file's, and Cancel keeps"
        " this page's."
    ]
    assert one.page.input_value(".mark") == "1"


def test_the_page_refuses_a_damaged_file_and_another_gradings(new_tutor, folder):
    tutor = new_tutor().keys("f")
    text = tutor.save().read_text()
    work = json.loads(text)
    files = {
        "cut.json": (text[:-9], "it is damaged"),
        "odd.json": (json.dumps(work | {"students": {"x": {"marks": 1}}}), "it is damaged"),
        "other.json": (json.dumps(work | {"grading": "1"}), "it belongs to another grading"),
        "new.json": (json.dumps(work | {"version": 2}), "it was saved by a newer mazemark"),
    }
    for name, (content, cause) in files.items():
        assert cause in tutor.load(write_tree(folder, {name: content}) / name)
    assert tutor.shows("#left") == "2 of 3 left"


def test_a_new_page_shows_what_was_made_on_replaced_files(new_tutor, folder):
    tutor = new_tutor().keys("f", "c", ["Old"], "Enter")
    later = write_tree(folder / "later", {"T1/ann/sums.py": "def total(n):\n    return sum(n)\n"})
    mazemark("grade", later, "--out", folder / "out", "--layout", "tutorials/plain")
    mazemark("tutor", folder / "out", "--out", folder / "tutors")
    tutor.page.close()
    tutor.open()
    assert "sums.py, line 1 (held back): Old" in tutor.shows("#earlier")
    assert tutor.keys("1").shows("#left") == "3 of 3 left"
    assert tutor.keys("y").shows("#left") == "2 of 3 left"


def test_the_page_fits_a_phone_and_runs_no_students_code(new_tutor):
    tutor = new_tutor("T2").keys("c", ["A comment"], "Enter", "a", "Enter", ["An item"], "Escape")
    assert HOSTILE in tutor.shows("#code")
    assert tutor.page.title() == "T2: marking sums"
    assert_fits_a_phone(tutor.page)


def whole_text(path):
    page = path.read_text()
    views = re.findall(r'class="view">([^<]*)<', page)
    return "".join([page, *(gzip.decompress(base64.b64decode(each)).decode() for each in views)])


def test_a_page_holds_only_its_students_and_no_secret_case(folder):
    first, second = (whole_text(folder / "tutors" / f"T{n}.html") for n in (1, 2))
    assert [bool(re.search(r"\bbob\b", text)) for text in (first, second)] == [True, False]
    assert ["z5123456" in text for text in (first, second)] == [False, True]
    assert "wrong value of total" in first
    assert SECRET not in first + second


def test_an_anonymous_page_names_nobody_even_in_their_code(new_tutor, folder):
    run = mazemark("tutor", folder / "out", "--out", folder / "tutors", "--anonymous", "--split", 1)
    assert run.stdout.endswith("share-1.html, with 4 students\n")
    text = whole_text(folder / "tutors" / "share-1.html")
    assert not re.search(r"(?i)\b(bob|cyd|z?5123456|dee|vane)\b", re.sub(r'"view">.*', "", text))
    saved = new_tutor("share-1").keys(*["f", "n"] * 4).save()
    assert not re.search("bob|5123456", saved.read_text())
    assert set(take(folder, saved).values()) == {("2.00", "3.00")}
