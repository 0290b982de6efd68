"""Commits that explain a fix become memories."""
