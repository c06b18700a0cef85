"""Plagiarism detection, by comparing programs' code and, with `--run`, the values they compute."""
