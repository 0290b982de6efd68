"""Memories from the transcripts of Claude Code and Codex: files, then steps, then turns, then proposals."""
