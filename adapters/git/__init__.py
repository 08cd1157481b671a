"""Everything that Remit asks of the `git` program."""
