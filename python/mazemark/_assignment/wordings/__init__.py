"""Tell a wrong wording from a wrong answer, for the feedback and the rescue alike."""
