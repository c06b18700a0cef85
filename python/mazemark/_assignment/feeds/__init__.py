"""The ways in which a case reaches a submission."""
