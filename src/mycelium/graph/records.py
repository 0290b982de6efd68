"""Conversion between Python values and graph properties."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer
from pydantic_core import from_json, to_json

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)

T = TypeVar("T")

Time = Annotated[datetime, BeforeValidator(lambda v: from_ticks(v) if isinstance(v, int) else v)]
"""A datetime that is stored as microseconds since 1970."""

Packed = Annotated[
    T,
    BeforeValidator(lambda v: from_json(v) if isinstance(v, str) else v),
    PlainSerializer(lambda v: to_json(v).decode()),
]
"""A nested value, stored as JSON text because a property cannot be a map."""


class Record(BaseModel):
    """A stored node. Its fields are the properties, except those with `exclude=True`, which come from edges."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    id: str
    created_at: Time


def ticks(time: datetime) -> int:
    """Convert a time to its stored form: microseconds since 1970."""
    return (time - EPOCH) // _TICK


def from_ticks(count: int) -> datetime:
    return EPOCH + count * _TICK
