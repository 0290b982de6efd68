"""Thin queries and mutations: each calls one function of the core and shapes the result."""
