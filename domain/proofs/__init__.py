"""One proof: a command, after a set-up, in an environment, on a tree, and whose fault it is if that fails."""
