"""Errors, and reading text, CSV and times as people write them."""
