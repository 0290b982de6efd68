"""Mycelium as MCP tools. They are clients of the GraphQL API, whichever transport they are served over."""
