"""What Remit does, unasked, at each step of a hooked agent."""
