"""The tangram assignment."""
