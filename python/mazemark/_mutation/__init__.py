"""Mutation: making small changes to code, and running it with its steps counted."""
