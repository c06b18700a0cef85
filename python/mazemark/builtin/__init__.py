"""The built-in assignments, each an assignment's folder. Only they import `maze` and `tangram`."""
