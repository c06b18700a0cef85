"""The rescue, which searches for a mend: a small fix for a slip that costs many marks."""
