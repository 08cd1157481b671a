"""Every command, hook, MCP tool and page in import floors, on two homes and in two repositories."""
