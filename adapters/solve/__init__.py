"""Has a model fix failing tests in a scratch clone, starting from what the org knows and adding to it."""
