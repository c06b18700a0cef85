"""Following a course's tests without running them, to find the calls that they make.

`walking` and `examples` find the tests. `unrolling` follows their statements, whose names
`resolving` turns into `symbols`, and skips those that only make `messages`. `assertions` says what
each assertion asks, `slicing` picks the statements that it needs, and `writing` makes them a case.
`leeway` then drops the cases that ask for more than the file's other tests do.
"""
