"""What Mycelium keeps and finds on a developer's machine. Hooks import it, so it uses the standard library only."""
