"""Definitions and resolved imports: one module a language, named in `registry`."""
