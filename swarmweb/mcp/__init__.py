"""The MCP server. Only server.py imports the SDK, and only when a client comes."""
