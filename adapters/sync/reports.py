"""What a sync says about each file, and which failures concern only that file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

from mycelium.adapters.client import ApiError, Rejected
from mycelium.adapters.errors import Refused, Unreadable


class Action(StrEnum):
    PULLED = "pulled"
    PUSHED = "pushed"
    DELETED_FILE = "deleted file"
    DELETED_NOTE = "deleted note"
    RESTORED = "restored"
    CONFLICT = "conflict"
    SCRUBBED = "scrubbed"
    COMPLETED = "completed"
    REOPENED = "reopened"
    PROBLEM = "problem"


@dataclass(frozen=True)
class Report:
    action: Action
    path: str
    detail: str = ""


Tell = Callable[[Report], None]


class Skipped(Refused):
    """One file stays as it is, on both sides, for the reason in the message. The rest goes on."""


@contextmanager
def reporting(path: str, tell: Tell) -> Iterator[None]:
    try:
        yield
    except (Skipped, Unreadable) as error:
        tell(Report(Action.PROBLEM, path, str(error)))
    except OSError as error:
        tell(Report(Action.PROBLEM, path, f"{error.strerror}."))
    except UnicodeEncodeError:
        tell(Report(Action.PROBLEM, path, "This locale cannot spell its name. Set PYTHONUTF8=1."))
    except Rejected as rejected:
        tell(Report(Action.PROBLEM, path, " ".join(error.message for error in rejected.errors)))
    except ApiError as error:
        if error.code != "FORBIDDEN":
            raise
        tell(Report(Action.PROBLEM, path, error.message))
