"""Converting what a lecturer already has into an assignment's folder."""
