"""Two other tools, through their libraries and with their defaults. Each scores a class's pairs."""

import io
import time
from itertools import combinations


def compare50(folder):
    _, ranked = _ranked_by_compare50(folder)
    return {frozenset([s.sub_a.path.name, s.sub_b.path.name]): s.score for s in ranked}


def compare50_with_pages(folder, out):
    """What its command does. Returns the CPU seconds up to the end of the ranking."""
    from compare50 import _api, _data, _renderer, passes

    submissions, ranked = _ranked_by_compare50(folder)
    seconds, results = time.process_time(), {}
    with _api.progress_bar("", disable=True):
        for each in passes.structure, passes.text, passes.exact:
            steps = _data.Preprocessor(each.preprocessors)
            for submission in submissions:
                object.__setattr__(submission, "preprocessor", steps)
            results[each] = _api.compare(ranked[:50], set(), each)
        _renderer.render(results, dest=out)
    return seconds


def _ranked_by_compare50(folder):
    from compare50 import Submission, _api, _data, passes

    _api.Executor = _api.FauxExecutor  # in this process, so that its time is counted
    steps = _data.Preprocessor(passes.structure.preprocessors)
    submissions = [
        Submission(each, [file.name for file in each.glob("*.py")], preprocessor=steps)
        for each in sorted(folder.iterdir())
    ]
    with _api.progress_bar("", disable=True):
        return submissions, _api.rank(
            submissions, [], set(), passes.structure, len(submissions) ** 2
        )


def copydetect(folder):
    """It compares files, so each student's are joined. A pair has the higher of its two shares."""
    from copydetect import CodeFingerprint, compare_files

    prints = {}
    for each in folder.iterdir():
        code = io.StringIO("\n".join(file.read_text() for file in sorted(each.glob("*.py"))))
        prints[each.name] = CodeFingerprint("maze.py", 25, 1, fp=code)
    return {
        frozenset([a, b]): max(compare_files(prints[a], prints[b])[1])
        for a, b in combinations(prints, 2)
    }
