"""Text, tables, times and file names, as people and their programs write them."""
