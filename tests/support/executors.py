"""An executor for tests that mark the same few programs many times over."""

from concurrent.futures import Executor, Future


class Remembering(Executor):
    """Really runs each distinct job, but only once in all the examples."""

    answers = {}

    def submit(self, work, *arguments):
        asked = getattr(work, "keywords", {})
        key = repr([work if arguments else asked["files"], asked.get("trials"), arguments])
        if key not in self.answers:
            self.answers[key] = work(*arguments)
        future = Future()
        future.set_result(self.answers[key])
        return future
