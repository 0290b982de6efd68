"""Memory: what was solved, what came of it, and finding it again."""
