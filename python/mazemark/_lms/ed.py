"""Ed: the results that its marking scripts print."""

from typing import Any

from .system import Results, Score, System


class Ed(System):
    name = "ed"
    results_key = "testcases"
    results_path = "{}.json"

    def results(self, results: Results) -> dict[str, Any]:
        scores = results.scores
        if results.remarks or not results.was_run:  # Ed can show remarks only as a test
            scores = [*scores, Score("Remarks", passed=results.was_run, text=results.remarks)]
        cases = [
            {
                "name": line.name,
                "ok": True,
                "passed": line.passed,
                "score": round(float(line.score), 6),
                "feedback": line.text,
                "hidden": False,
            }
            for line in scores
        ]
        return {"testcases": cases}
