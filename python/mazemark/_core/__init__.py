"""Code shared by the grader and the students' kit. It needs only Python 3.9's standard library."""
