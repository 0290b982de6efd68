"""What can go wrong in a sync."""


class Refused(Exception):
    """The folder cannot be synced at all. The message says what to do about it."""


class Skipped(Exception):
    """One file stays as it is, on both sides, for the reason in the message. The rest goes on."""
