"""Brains: which repository is which, how each is set up, and who may see it."""
