"""Use cases: each gathers facts through ports, asks the domain, and appends."""
