"""Supervising programs, ending their process trees, and reading their status."""
