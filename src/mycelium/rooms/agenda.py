"""Drafting an agenda from what two sessions have in common."""

from collections.abc import Sequence

from mycelium.coordination.overlaps import Overlap
from mycelium.directory import Directory
from mycelium.negotiation import MAX_OUTCOMES, Issue
from mycelium.session import Session

_MOST_CONTESTED = 8


def draft_agenda(directory: Directory, overlap: Overlap, parties: Sequence[Session]) -> tuple[Issue, ...]:
    """Who takes each contested file or component, and who goes first."""
    names = [directory.people[party.person_id].name for party in parties]
    options = tuple(
        name if names.count(name) == 1 else f"{name} ({party.id})" for name, party in zip(names, parties, strict=True)
    )
    components = [directory.components[id].name for id in overlap.component_ids]
    contested = list({name.casefold(): name for name in (*overlap.files, *components)}.values()) or ["the shared work"]
    most = max(n for n in range(1, _MOST_CONTESTED + 1) if len(options) ** (n + 1) <= MAX_OUTCOMES)
    if len(contested) > most:
        contested[most - 1 :] = [f"the other {len(contested) - most + 1} shared files and components"]
    return (
        *(Issue(name=f"Who takes {name}", options=options) for name in contested),
        Issue(name="Who goes first", options=options),
    )
