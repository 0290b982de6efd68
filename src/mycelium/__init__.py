"""Mycelium: one shared memory and coordination graph for a company's coding agents."""
