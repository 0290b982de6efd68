"""`<private>` spans stay in the file and never leave this machine, so the room's note is the file without them."""

from mycelium.adapters.sync import markdown
from mycelium.adapters.sync.reports import Skipped
from mycelium.scrub import clean, scrub

_END = "\n\n(end)"


def shared(text: str) -> str:
    """The part that is compared with the room and sent to it."""
    if "<private>" not in clean(text).lower():
        return text
    if not scrub(text + _END).endswith(_END):
        raise Skipped("A <private> is never closed, which would hide the rest. Add </private>, or write &lt;private>.")
    return markdown.tidy(scrub(text))
