"""A cached index of a repository's words, definitions, imports and history."""
