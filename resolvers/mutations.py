"""The mutations. Each hands its input to the gate; the payload's fields follow the ids that come back."""

import dataclasses
from typing import Annotated, Any

import strawberry

from mycelium import gate
from mycelium.coordination import asking, delivery, notices, presence
from mycelium.memory import forgetting, importing, outcomes, remembering
from mycelium.org import keys, onboarding
from mycelium.rooms import moves, opening, rooms
from mycelium.schema import events, memory_writes, negotiations, org, questions, sessions
from mycelium.schema import notices as notice_types
from mycelium.schema import rooms as room_types
from mycelium.schema.context import Info
from mycelium.schema.fields import argument, field
from mycelium.schema.receipts import ReceiptPayload


def _raw(value: Any) -> Any:
    """An input as dictionaries and lists, where null means left out."""
    if dataclasses.is_dataclass(value):
        return {name: _raw(item) for name, item in vars(value).items() if item is not None}
    return [_raw(item) for item in value] if isinstance(value, list) else value


def _write(mutation: gate.Mutation[Any], input_type: type, description: str, *, by_operator: bool = False) -> Any:
    async def resolve(info: Info, input: Any) -> Any:
        context = info.context
        if by_operator:
            return await mutation(await context.connection.registry.operator(context.connection.key), _raw(input))
        caller = await context.caller_for_write()
        return await mutation(caller, _raw(input))

    resolve.__annotations__["input"] = Annotated[input_type, argument("What to write.")]
    return field(description, name=mutation.name, resolver=resolve)


@strawberry.type(
    description="Input that is wrong in content gets a rejected receipt. A bad key or a forbidden act is a GraphQL "
    "error. An accepted write is searchable at once."
)
class Mutation:
    create_org: org.CreateOrgPayload = _write(
        onboarding.create_org,
        org.CreateOrgInput,
        "Onboard a company. Takes the operator key.",
        by_operator=True,
    )
    create_key: org.CreateKeyPayload = _write(keys.create_key, org.CreateKeyInput, "Make a key. For admins.")
    revoke_key: ReceiptPayload = _write(keys.revoke_key, org.RevokeKeyInput, "End a key and its subscriptions.")

    start_session: sessions.StartSessionPayload = _write(
        presence.start_session, sessions.StartSessionInput, "Say what an agent is starting on."
    )
    heartbeat: sessions.SessionPayload = _write(
        presence.heartbeat, sessions.HeartbeatInput, "Keep a session live, or resume one that timed out."
    )
    end_session: sessions.SessionPayload = _write(
        presence.end_session, sessions.EndSessionInput, "End a session for good."
    )
    acknowledge: ReceiptPayload = _write(delivery.acknowledge, events.AcknowledgeInput, "Mark events as dealt with.")

    remember: memory_writes.MemoryPayload = _write(
        remembering.remember, memory_writes.RememberInput, "Save what was learned."
    )
    import_memories: memory_writes.ImportMemoriesPayload = _write(
        importing.import_memories, memory_writes.ImportMemoriesInput, "Bring in history. For admins."
    )
    report_outcome: memory_writes.MemoryPayload = _write(
        outcomes.report_outcome, memory_writes.ReportOutcomeInput, "Say whether a memory worked."
    )
    forget: ReceiptPayload = _write(forgetting.forget, memory_writes.ForgetInput, "Delete a memory.")

    ask: questions.QuestionPayload = _write(asking.ask, questions.AskInput, "Ask memory, then whoever knows.")
    answer: questions.QuestionPayload = _write(asking.answer, questions.AnswerInput, "Reply to a question.")
    announce: notice_types.NoticePayload = _write(
        notices.announce,
        notice_types.AnnounceInput,
        "Warn the live sessions on a component and on its dependents.",
    )

    create_room: room_types.RoomPayload = _write(rooms.create_room, room_types.CreateRoomInput, "Create a room.")
    join_room: room_types.RoomPayload = _write(rooms.join_room, room_types.JoinRoomInput, "Join a room.")
    open_negotiation: negotiations.NegotiationPayload = _write(
        opening.open_negotiation, negotiations.OpenNegotiationInput, "Start working out one plan with others."
    )
    state_preferences: negotiations.NegotiationPayload = _write(
        moves.state_preferences, negotiations.StatePreferencesInput, "Say, in private, what you want."
    )
    respond: negotiations.NegotiationPayload = _write(
        moves.respond, negotiations.RespondInput, "Accept or reject a proposal."
    )
