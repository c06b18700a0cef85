"""Finding copied work. It reads code, and never runs it."""
