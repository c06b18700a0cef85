"""The hunt, which searches for small inputs that a submission gets wrong."""
