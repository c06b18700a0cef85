"""Code that runs inside a test's process. It is passed there as source, and never imported."""
