"""The maze assignment."""
