"""Exports as files: writing one, and restoring from one."""
