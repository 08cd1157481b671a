"""Runners: the agent programs that the owner trusts."""
