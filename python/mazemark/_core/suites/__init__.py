"""Running a course's own tests: pytest, unittest, doctest, and nbgrader's cells.

Each test is a trial of its own, but those of one file share a `Plan` and a process, so that they
keep their order and their fixtures. `running` starts that process, and splits its notes into an
observation for each test. `judging` turns one into a verdict.
"""
