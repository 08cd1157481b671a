"""Presences: who is working where, and whom they are about to collide with."""
