"""The hash chain, and the form in which it travels."""
