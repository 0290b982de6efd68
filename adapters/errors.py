"""The failures that a command reports in one line. Hooks load this module as they start, so it imports nothing."""


class AdapterError(Exception):
    """The message is for the user. Unless it is `Refused`, a service is at fault and not the input."""


class Refused(AdapterError):
    """The work cannot be done as asked. The message says what to change."""


class Unreadable(Refused):
    """A file, or a part of one, does not hold what it should. `line` counts from 1."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line
