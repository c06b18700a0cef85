"""The students' kit: one file with which students check their own code.

`making` and `drawing` build a kit. The other modules run inside it, so they need only the standard
library of Python 3.9.
"""
