class Skipped(Exception):
    """One file stays as it is, on both sides, for the reason in the message. The rest goes on."""
