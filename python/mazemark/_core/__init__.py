"""What the grader and the students' kit share. It needs only the standard library of Python 3.9."""
