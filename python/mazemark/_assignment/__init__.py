"""An assignment: its scheme, its cases, and their right answers."""
