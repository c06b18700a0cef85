"""What is asked of students: a scheme, its cases, and the ways of judging an answer."""
