"""Sessions of an agent program, as its hooks show them: who edits what, and which sub-agent has which packet."""
