"""Auditing an assignment's tests before release, by mutation testing of its model solution."""
