"""The built-in assignments, each of which is an ordinary assignment's folder.

No other part of the grader imports `maze` or `tangram`.
"""
