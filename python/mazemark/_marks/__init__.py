"""From the gradebook to marks, their history, and `marks.csv`."""
