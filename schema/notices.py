"""Change notices and their reach."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from mycelium.coordination import notice_recipients, notices
from mycelium.coordination.notices import Severity
from mycelium.core import session
from mycelium.schema.context import COMPONENTS, PEOPLE, Info
from mycelium.schema.directory import Component, Person
from mycelium.schema.fields import After, First, Getter, argument, derived, enum, field, getter, many, one, resolver
from mycelium.schema.node import Node
from mycelium.schema.paging import Connection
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


@strawberry.type(
    description="A person whom a notice reached: an agent of theirs was warned, or it was queued for them."
)
class NoticeRecipient:
    person: Person = field("Who it is.")
    acknowledged: bool = field("Whether they, or an agent of theirs, acknowledged it. If not, it waits for them.")
    sessions: list[Session] = many(session.by_id, "session_ids", "Their sessions that were warned.")


_UNPAGED = "It can grow without limit. Use `recipients`."


@strawberry.type(description="An announced change. The whole org may read it.")
class Notice(Node, prefix="notice", fetch=notices.by_id):
    id: strawberry.ID = field("A stable id.")
    text: str = field("What changes.")
    component: Component = one(COMPONENTS, "component_id", "The component that changes.")
    severity: Severity = field("How much it matters.")
    depth: int = field("How many steps of dependents it reaches. `impact` with this depth lists them.")
    author: Person = one(PEOPLE, "person_id", "Who announced it.")
    warned: list[Session] = many(
        session.by_id, "warned_ids", "The sessions warned so far, each once.", deprecation_reason=_UNPAGED
    )
    acknowledged: list[Session] = many(
        session.by_id, "acknowledged_ids", "The sessions that acknowledged it.", deprecation_reason=_UNPAGED
    )
    owners: list[Person] = many(
        PEOPLE, "owner_ids", "The owners for whose next session it was queued. `recipients` says who still waits."
    )
    effective_at: datetime = field("When the change takes effect.")
    expires_at: datetime = field("Until this time, a session that starts on an affected component is warned too.")
    announced_at: datetime = derived("created_at", "When it was announced.")

    @resolver("The people whom it has reached, each once. In order of name.", Connection[NoticeRecipient])
    @staticmethod
    async def recipients(
        notice: strawberry.Parent[notices.Notice],
        info: Info,
        first: First = 50,
        after: After = None,
        acknowledged: Annotated[bool | None, argument("Only those who have, or have not, acknowledged it.")] = None,
    ) -> object:
        everyone = await info.context.load(notice_recipients.of_notices, notice.id)
        return info.context.count_page(
            notice_recipients.page(info.context.caller, everyone, first, after, acknowledged)
        )

    @resolver("Whether it has reached you, and you have not acknowledged it.")
    @staticmethod
    async def awaits_me(notice: strawberry.Parent[notices.Notice], info: Info) -> bool:
        own = (await info.context.load(notice_recipients.of_notices, notice.id)).get(info.context.caller.person.id)
        return own is not None and not own.acknowledged


@strawberry.type(description="The result of a mutation on a notice.")
class NoticePayload(ReceiptPayload):
    notice: Notice | None = one(notices.by_id, result("notice"), "The notice as it is now.")
