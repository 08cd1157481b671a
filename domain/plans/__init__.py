"""Plans: missions that depend on each other, which the owner starts together."""
