"""The built-in assignments. Only these import `maze` and `tangram`, and only when asked for."""
