"""Exporting a finished grading in the formats that other systems accept."""
