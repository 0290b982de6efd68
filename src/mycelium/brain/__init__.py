"""The company brain: what the graph says about who knows what, and what that is worth."""
