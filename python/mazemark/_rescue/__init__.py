"""Mend the one-line slips that cost many marks."""
