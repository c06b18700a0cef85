"""The gradebook, in SQLite."""
