"""The command line: it only translates to and from the use cases."""
