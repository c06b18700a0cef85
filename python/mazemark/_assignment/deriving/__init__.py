"""Inputs for the hunt that are derived from the cases, where there is no generator."""
