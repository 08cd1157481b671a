"""The command that runs only the tests which cover a change. Where it might be wrong, there is none."""
