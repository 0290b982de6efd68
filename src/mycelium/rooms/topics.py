"""Deriving a negotiation's topic from a mission's text. The topic later becomes the plan's title."""

import re
from collections.abc import Sequence

from mycelium.common import limits
from mycelium.negotiation.table import MAX_SEATS


def of_mission(text: str, names: Sequence[str]) -> str:
    """Drop the @mentions at the start and end, which only address people. Mentions elsewhere become plain names."""
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    mention = rf"(?<![0-9a-z._@-])@(?>({name})(?![0-9a-zà-ɏ_]|[-./@][0-9a-z]))"
    several = rf"{mention}(?:[ ,&]++(?:and +)?{mention}){{0,{MAX_SEATS}}}+"
    opening = rf"{several} *(?:[,:;\n]|[-\u2013\u2014]\s)|{mention}(?>(?:[ ,]++{mention})+)\s(?!and @)"
    closing = rf"(?<=[.?!\n]) *+{several}[.!]?|(?<=\s){mention}(?: ++{mention}){{1,{MAX_SEATS}}}+"
    # Truncate first, to bound the time that the regular expressions take.
    text = text.strip()[: 2 * limits.SHORT_TEXT]
    said = re.sub(rf"\A(?:{opening})|(?:{closing})\Z", "", text, flags=re.IGNORECASE).strip().rstrip(",")
    return re.sub(mention, r"\1", said or text, flags=re.IGNORECASE)[: limits.SHORT_TEXT]
