"""The sweep: one tick, and the loop that repeats it."""
