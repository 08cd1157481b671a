"""The MCP server: what an agent may do, in its own brain."""
