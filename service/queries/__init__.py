"""One function for each view. The command line, MCP and the Hall only render what these return."""
