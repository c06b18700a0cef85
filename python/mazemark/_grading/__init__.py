"""The steps of a run, from its options to `marks.csv`."""
