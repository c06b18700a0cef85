"""Two other tools, through their libraries and with their defaults. Each scores a class's pairs."""

import io
from itertools import combinations


def compare50(folder):
    """Its ranking alone, in this process. Its command would go on to match and draw the top 50."""
    import compare50 as library
    from compare50 import _api, _data, passes

    _api.Executor = _api.FauxExecutor
    preprocessor = _data.Preprocessor(passes.structure.preprocessors)
    submissions = [
        library.Submission(
            each, [file.name for file in each.glob("*.py")], preprocessor=preprocessor
        )
        for each in sorted(folder.iterdir())
    ]
    with _api.progress_bar("", disable=True):
        scores = library.rank(submissions, [], set(), passes.structure, n=len(submissions) ** 2)
    return {frozenset([s.sub_a.path.name, s.sub_b.path.name]): s.score for s in scores}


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
