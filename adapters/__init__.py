"""Everything that touches the world: storage, git and processes, and the ways in."""
