"""Reading each student's files from a folder or a zip. `_lms` decides who owns each file."""
