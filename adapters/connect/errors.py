class Refused(Exception):
    """Settings that cannot be changed safely. The message names the cause, and no file has changed."""
