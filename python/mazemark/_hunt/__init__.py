"""Searching for small inputs that show a fault."""
