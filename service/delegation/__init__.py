"""Delegating a task, debriefing it, and reading the record of both."""
