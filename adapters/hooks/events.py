"""What to register with each coding client. One command serves every event."""

from typing import NamedTuple

COMMAND = "mycelium-hook"
WAKE_FLAG = "--wake"
"""Registered as a second Stop hook with `asyncRewake`, which only Claude Code has."""

TIMEOUT_SECONDS = 5
WAKE_SECONDS = 3600
"""How long the waking hook listens. It runs in the background, so its registered timeout may be longer than this."""


class Registration(NamedTuple):
    event: str
    matcher: str | None = None
    seconds: int = TIMEOUT_SECONDS


EVENTS = {
    "claude-code": (
        Registration("UserPromptSubmit"),
        Registration("PostToolUse"),
        Registration("PostToolUseFailure", "Bash"),
        Registration("Stop"),
        Registration("SessionEnd"),
    ),
    "codex": (
        Registration("UserPromptSubmit"),
        Registration("PostToolUse"),
        Registration("Stop"),
        Registration("SessionEnd", seconds=3),  # Given more, Codex warns at every start.
    ),
    "cursor": (
        Registration("beforeSubmitPrompt"),
        Registration("postToolUse"),
        Registration("postToolUseFailure"),
        Registration("afterFileEdit"),
        Registration("stop"),
        Registration("sessionEnd"),
    ),
}
