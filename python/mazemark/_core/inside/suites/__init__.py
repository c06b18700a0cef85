"""Code that runs a course's test file inside a test's process, with a module per runner.

These modules are passed compiled, never imported there. `_core/suites/running.py` is the grader's
end. Each has its own copy of the built-ins, since tests and submissions both patch those.
"""
