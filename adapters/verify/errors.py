"""What `verify` and `solve` raise, besides the client's errors."""


class Refused(Exception):
    """The work cannot start as asked. The message says what to change."""
