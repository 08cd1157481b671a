"""Removing what finished missions leave behind, and nothing that anyone could miss."""
