"""Queueing, starting, carrying out and ending attempts."""
