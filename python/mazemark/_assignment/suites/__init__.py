"""Reading a course's own tests, and finding out what they are before any student is marked."""
