"""The stored grading: `results.sqlite`, its history and its migrations."""
