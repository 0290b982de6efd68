"""Change notices and their reach."""

from datetime import datetime
from typing import Any

import strawberry

from mycelium import session
from mycelium.coordination import notices
from mycelium.coordination.notices import Severity
from mycelium.schema.context import COMPONENTS, PEOPLE, Info
from mycelium.schema.directory import Component, Person
from mycelium.schema.fields import Getter, derived, field, getter, idempotency_key, many, one
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import InSession, Session

strawberry.enum(Severity, description="How much a change matters. BREAKING wears down the memories on its component.")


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


@strawberry.type(description="An announced change. The whole org may read it.")
class Notice:
    id: strawberry.ID = field("Never changes.")
    text: str = field("What changes.")
    component: Component = one(COMPONENTS, "component_id", "Where it changes.")
    severity: Severity = field("How much it matters.")
    author: Person = one(PEOPLE, "person_id", "Who announced it.")
    warned: list[Session] = many(session.by_id, "warned_ids", "Each session is warned once; the announcing one never.")
    announced_at: datetime = derived("created_at", "When it was announced.")


@strawberry.input(description="A change that others should know of.")
class AnnounceInput(InSession):
    component: str = field("Where it changes.")
    text: str = field("What changes.")
    depth: int = field("How many steps of dependents to warn. 0 warns only the component itself.", default=3)
    severity: Severity = field("How much it matters.", default=Severity.WARNING)
    idempotency_key: str | None = idempotency_key()


@strawberry.type(description="The result of a mutation on a notice.")
class NoticePayload(ReceiptPayload):
    notice: Notice | None = one(notices.by_id, result("notice"), "The notice as it is now.")
