"""Streams to live clients."""
