"""Usage: the tokens that sessions, sub-agents and runs have used, and what those cost."""
