"""Change notices and their reach."""

from datetime import datetime
from typing import Any

import strawberry

from mycelium.coordination import notices
from mycelium.coordination.notices import Severity
from mycelium.core import session
from mycelium.schema.context import COMPONENTS, PEOPLE, Info
from mycelium.schema.directory import Component, Person
from mycelium.schema.fields import Getter, derived, enum, field, getter, many, one
from mycelium.schema.node import Node
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import Session

enum(
    Severity,
    "How much a change matters.",
    INFO="Good to know, and calls for no action.",
    WARNING="Dependents should check whether it affects them.",
    BREAKING="Dependents must adapt. It lowers the confidence of older memories on its component.",
)


def chain_field(ids: Getter) -> Any:
    read = getter(ids)

    async def resolve(root: Any, info: Info) -> list[str]:
        return [component.name for component in await info.context.load_all(COMPONENTS, read(root))]

    return field("The components' names, from the dependent to the changed one.", resolver=resolve)


@strawberry.type(description="A dependent that a change would reach.")
class Impact:
    component: Component = one(COMPONENTS, "component_id", "The dependent.")
    depth: int = field("A direct dependent has depth 1.")
    chain: list[str] = chain_field("chain_ids")
    sessions: list[Session] = field("The live sessions on it.")
    owners: list[Person] = many(PEOPLE, "owner_ids", "Its owners whose next session would get the notice.")


@strawberry.type(description="An announced change. The whole org may read it.")
class Notice(Node, prefix="notice", fetch=notices.by_id):
    id: strawberry.ID = field("A stable id.")
    text: str = field("What changes.")
    component: Component = one(COMPONENTS, "component_id", "The component that changes.")
    severity: Severity = field("How much it matters.")
    depth: int = field("How many steps of dependents it reaches. `impact` with this depth lists them.")
    author: Person = one(PEOPLE, "person_id", "Who announced it.")
    warned: list[Session] = many(session.by_id, "warned_ids", "The sessions warned so far, each once.")
    acknowledged: list[Session] = many(session.by_id, "acknowledged_ids", "The sessions that acknowledged it.")
    owners: list[Person] = many(PEOPLE, "owner_ids", "The owners for whose next session it was queued.")
    effective_at: datetime = field("When the change takes effect.")
    expires_at: datetime = field("Until this time, a session that starts on an affected component is warned too.")
    announced_at: datetime = derived("created_at", "When it was announced.")


@strawberry.type(description="The result of a mutation on a notice.")
class NoticePayload(ReceiptPayload):
    notice: Notice | None = one(notices.by_id, result("notice"), "The notice as it is now.")
