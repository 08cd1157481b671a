"""The pieces of work that agents did: who, asked what, in which files, and how each ended."""
