"""A tutor's page in Chromium, with 10 students and with 100, who have 800 lines each."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from mazemark import grade
from measuring import best_times, memory_backed_folder

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
LINES = 800
# Return the milliseconds from a key until the page is painted anew.
AFTER_A_KEY = """async key => {
    const start = performance.now();
    dispatchEvent(new KeyboardEvent("keydown", {key}));
    while (document.querySelector("[aria-busy=true]")) await new Promise(done => setTimeout(done));
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def write_page(folder, size):
    """Mark a class that shares one fault, and whose files are filled up with the maze's code."""
    scheme = shutil.copytree(EXAMPLES / "runs", folder / "runs")
    with (scheme / "assignment.toml").open("a") as file:
        file.write((EXAMPLES / "marking/style.toml").read_text())
    filling = (EXAMPLES / "cohort/z5001/maze.py").read_text()
    code = (EXAMPLES / "runs-class/bo.py").read_text()
    while code.count("\n") < LINES:
        code += filling
    (folder / "class").mkdir()
    for number in range(size):
        (folder / "class" / f"z{number}.py").write_text(f"# {number}\n{code}")
    grade(folder / "class", folder / "out", scheme=scheme, warn=len)
    command = "tutor", folder / "out", "--out", folder
    subprocess.run([sys.executable, "-m", "mazemark", *command], check=True, capture_output=True)
    return folder / "everyone.html"


def mark_everyone(page, size):
    """Give each student five comments and a mark, so that the page has a day's work to keep."""
    for _ in range(size):
        for _ in range(5):
            page.keyboard.press("J")
            page.keyboard.press("c")
            page.keyboard.insert_text("This loop does two jobs. Give each its own function.")
            page.keyboard.press("Enter")
        page.keyboard.press("f")
        page.evaluate(AFTER_A_KEY, "n")


def open_page(page, path):
    page.goto(path.as_uri())
    page.wait_for_selector("[aria-current]")
    page.evaluate(AFTER_A_KEY, "Shift")


def main():
    with memory_backed_folder() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages, openers = {}, {}
        for size in 10, 100:
            path, pages[size] = write_page(folder / str(size), size), browser.new_page()
            openers[size] = partial(open_page, pages[size], path)
            openers[size]()
            mark_everyone(pages[size], size)
            print(f"{size} students: {path.stat().st_size / 1e6:.2f} MB")
        best = best_times(openers, 9)
        for size, page in pages.items():
            moves = [page.evaluate(AFTER_A_KEY, "ArrowLeft") for _ in range(size - 1)]
            print(
                f"{size} students: opens in {best[size] * 1e3:.0f} ms; the next student takes"
                f" {median(moves):.0f} ms at the median, and {max(moves):.0f} ms at most"
            )
        print(f"Ten times the students take {best[100] / best[10]:.2f} times as long to open")


if __name__ == "__main__":
    main()
