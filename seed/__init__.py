"""A fictional company, loaded through the API, and the demo's story about it."""
