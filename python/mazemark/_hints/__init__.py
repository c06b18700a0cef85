"""Find the lines of a student's code that probably cause a fault."""
