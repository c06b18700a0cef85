"""The marker's page in Chromium, with 50 submissions and with 5,000."""

import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from mazemark import grade
from mazemark._feedback.feedback import Feedback
from mazemark._feedback.pages import write_report
from mazemark._grading.opening import open_graded
from measuring import best_times

COHORT = Path(__file__).parents[2] / "docs" / "examples" / "cohort"
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def write_pages(out, size):
    with open_graded(out) as graded:
        rows = graded.rows
        graded.rows = [replace(rows[n % len(rows)], submission=f"z{n}") for n in range(size)]
        list(write_report(Feedback(graded, show_cases=False), out / str(size)))
    return out / str(size) / "index.html"


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        grade(COHORT, folder)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def until_painted(action):
            action()
            page.evaluate(PAINTED)

        for size in 50, 5000:
            start = time.perf_counter()
            index = write_pages(Path(folder), size)
            print(f"{size:5} submissions: written in {time.perf_counter() - start:.1f} s", end="")
            actions = {
                "load": partial(page.goto, index.as_uri()),
                "sort": partial(page.dispatch_event, "th", "click"),
                "search": partial(page.fill, "#search", "z4"),
            }
            best = best_times({name: partial(until_painted, a) for name, a in actions.items()}, 3)
            print("".join(f", {name} {seconds * 1e3:.0f} ms" for name, seconds in best.items()))


if __name__ == "__main__":
    main()
