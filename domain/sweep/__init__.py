"""The sweep: what a tick remembers for the next one, and when it gives a mission up."""
