class TangramError(Exception):
    """The error for an invalid puzzle or outline, or for one that cannot be drawn or solved.

    If a file is invalid, the message gives the cause, and the line where there is one to blame. The
    error is also raised when a figure has no outline, and when an outline has no solution.
    """

    __module__ = "tangram"  # the name that tracebacks show
