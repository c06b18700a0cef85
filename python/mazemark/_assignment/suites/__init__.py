"""Reading a course's own test suite, and collecting its tests before any student is marked."""
