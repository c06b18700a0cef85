"""Finding the causes of failed tests, for both the feedback and the students' kit."""
