"""Finding, listing and setting up brains."""
