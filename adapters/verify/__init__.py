"""Runs tests on the caller's machine, and turns the run into evidence. The server never runs anyone's code."""
