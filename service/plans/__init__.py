"""Proposing, starting and stopping plans."""
