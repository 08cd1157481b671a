"""Gathering what the story of a day needs beside its pieces of work."""
