"""File leases."""

from datetime import datetime
from operator import itemgetter

import strawberry

from mycelium.coordination import leases, overlaps
from mycelium.core import session
from mycelium.schema.context import PEOPLE
from mycelium.schema.directory import Person
from mycelium.schema.fields import derived, field, one
from mycelium.schema.node import Node
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import Overlap, Session


@strawberry.type(description="An advisory claim on files. It ends when it expires, is released, or its session ends.")
class Lease(Node, prefix="lease", fetch=leases.by_id):
    id: strawberry.ID = field("Pass it to `releaseLease`.")
    patterns: list[str] = field("The files, folders and globs that it covers.")
    ceded: list[str] = field("Exceptions to `patterns`, which a negotiated plan gave to someone else.")
    project: str | None = field("The repository.")
    person: Person = one(PEOPLE, "person_id", "Who holds it.")
    session: Session = one(session.by_id, "session_id", "The session that holds it.")
    reason: str | None = field("Why the holder needs the files.")
    expires_at: datetime = field("When it lapses.")


@strawberry.type(description="Why a claim was not granted.")
class LeaseConflict:
    lease: Lease | None = one(leases.by_id, itemgetter("lease"), "The lease in the way, unless it has ended since.")
    overlap: Overlap | None = one(
        overlaps.by_id,
        itemgetter("overlap"),
        "Pass it to `openNegotiation` to settle who takes what. Null if the holder is not live or cannot see you.",
    )


@strawberry.type(description="The result of `claimFiles`. After a conflict it is accepted too: check `granted`.")
class ClaimFilesPayload(ReceiptPayload):
    granted: bool = derived(lambda written: "lease" in written.receipt.result, "Whether you got the lease.")
    lease: Lease | None = one(leases.by_id, result("lease"), "Your lease.")
    conflicts: list[LeaseConflict] = derived(result("conflicts", ()), "The leases that prevented the claim.")
