"""From a folder or a zip to each student's files. `_lms` says whose each file is."""
