"""The file formats. Each has a reader and a writer that work on plain NumPy arrays."""
