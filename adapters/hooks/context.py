"""The text that one hook adds to a model's context."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from mycelium.adapters.hooks.guard import Work

MAX_BYTES = 8000
"""Clients truncate at about 9,500 characters. This counts bytes, which are never fewer than characters."""


class Context:
    def __init__(self) -> None:
        self.text = ""
        self.reasons: list[str] = []
        self.held_back: list[str] = []
        """The close matches that were left out, each with its reason."""
        self.told: list[str] = []
        """Keys for `RunState.told_to`, such as the ids of the memories in `text`."""
        self.cursors: dict[str, str] = {}
        """For each session, the cursor of the last inbox event in `text`. It is acknowledged after printing."""
        self.handle = ""
        self.overflow = 0
        """How many inbox events did not fit."""
        self.prompt_brought: Literal["memories", "nothing"] | None = None
        """Set once the pending prompt has been recalled."""
        self.checked: str | None = None
        """The root of the checkout whose warnings are in `text`."""
        self.warned: tuple[Work, list[str]] | None = None
        """The work that `text` warns of, and the warnings' ids. They are recorded after printing."""

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to print, and nothing to record as done."""
        return not (self.text or self.told or self.held_back or self.checked or self.prompt_brought)

    def fits(self, text: str) -> bool:
        return len((self.text + text).encode(errors="replace")) <= MAX_BYTES

    def add(self, text: str, reasons: Iterable[str] = (), told: Iterable[str] = ()) -> None:
        self.text += ("\n\n" if self.text else "") + text.rstrip("\n")
        self.reasons += reasons
        self.told += told
