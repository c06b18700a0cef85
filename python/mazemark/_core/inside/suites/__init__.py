"""What runs a file of a course's tests inside a test's process, with a module for each runner.

These modules are passed compiled, never imported there. `_core/suites/running.py` is the grader's
end. Each has its own copy of the built-ins, since tests and submissions both patch those.
"""
