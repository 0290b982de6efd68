"""Clients of the API. Nothing here imports server code."""
