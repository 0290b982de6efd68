"""Orgs: one graph each, their onboarding, and the keys that open them."""
