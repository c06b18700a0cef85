"""What went wrong, as people are shown it."""
