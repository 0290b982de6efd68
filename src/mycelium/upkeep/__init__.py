"""Work that no request asks for, and that spans the subjects: the janitor's rounds, pruning and re-embedding."""
