"""Reading the gradebooks of earlier releases."""
