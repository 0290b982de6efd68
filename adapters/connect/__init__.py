"""Installs Mycelium into coding clients, takes it out again, and checks that it works."""
