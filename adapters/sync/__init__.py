"""Mirrors a room to a folder of Markdown files, both ways."""
