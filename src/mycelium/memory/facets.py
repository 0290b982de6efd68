"""Keeps memories' facets (see `graph/memory_facets.py`) up to date. Call these after the steps that outdate them."""

from collections.abc import Iterable
from typing import Any

from mycelium.graph import Step, Transaction
from mycelium.graph.memory_facets import SET_CODE_FACETS, SET_HARDNESS, SET_TRACK_RECORD, TrackRecord, project_mark
from mycelium.memory.records import Memory, MemoryFreshness

_EACH = "\n    UNWIND $rows AS id MATCH (m:Memory {id: id}) WITH m"
_TRACK_RECORD = Step("memory.set_track_record", _EACH + SET_TRACK_RECORD)
_HARDNESS = Step("memory.set_hardness", _EACH + SET_HARDNESS)
_CODE = Step("memory.set_code_facets", _EACH + SET_CODE_FACETS)


def of_new(memory: Memory) -> dict[str, Any]:
    """The facets of a memory that has no reports or anchors yet."""
    return {
        "track_record": TrackRecord.UNTESTED,
        "code_state": MemoryFreshness.NO_ANCHORS,
        "project_mark": project_mark(memory.project) if memory.project else None,
    }


def effort_changed(transaction: Transaction, memory_ids: Iterable[str]) -> None:
    """The minutes or attempts of these memories were recorded or corrected."""
    transaction.do_each(_HARDNESS, list(memory_ids))


def reports_changed(transaction: Transaction, memory_ids: Iterable[str]) -> None:
    """Reports were added or removed, or the memory got a new text or author."""
    transaction.do_each(_TRACK_RECORD, sorted(set(memory_ids)))


def anchors_changed(transaction: Transaction, owner_ids: Iterable[str]) -> None:
    """Anchors were added, removed, moved or given a new state. Owners other than memories are passed over."""
    transaction.do_each(_CODE, sorted({id for id in owner_ids if id.startswith("memory_")}))
