"""Attempts: a runner at work on a mission, from the queue to a candidate or an opinion."""
