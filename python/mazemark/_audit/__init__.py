"""Auditing an assignment's tests before release, by mutating its model."""
