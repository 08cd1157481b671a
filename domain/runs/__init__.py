"""Runs: one execution of a runner, its money, and its hand-offs to peers."""
