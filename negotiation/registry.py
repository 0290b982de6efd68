"""The protocols on offer."""

from collections.abc import Mapping

from mycelium.negotiation.mediated import Mediated
from mycelium.negotiation.model import Protocol


def protocols() -> Mapping[str, Protocol]:
    """Every available protocol, by name."""
    return {Mediated.name: Mediated()}
