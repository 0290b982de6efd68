"""Benchmarks that measure the product through its API."""
