"""What runs inside a students' kit. It needs only the standard library of Python 3.9."""
