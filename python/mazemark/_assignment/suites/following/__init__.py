"""Analysing a course's tests without running them, to find the calls that they make.

`walking` and `examples` find the tests. `unrolling` steps through their statements, and skips those
that only build failure `messages`. `resolving` turns their names into `symbols`. `assertions` works
out what each assertion demands, `slicing` picks the statements that it needs, and `writing` turns
those into a case. `leeway` then drops the cases that demand more than the file's other tests do.
"""
