"""Find copied work, by reading code and never running it."""
