"""A whole org at once: export, restore and copy."""
