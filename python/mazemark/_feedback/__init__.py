"""Feedback for students and markers on what went wrong."""
