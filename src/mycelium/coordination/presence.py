"""The life of a session: start, heartbeat, end, and the janitor's timeout."""

import posixpath
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, Field

from mycelium import limits
from mycelium.caller import Caller
from mycelium.coordination import overlaps
from mycelium.gate import Change, Command, Result, mutation
from mycelium.gate.fields import (
    Distinct,
    Identifier,
    InSession,
    KnownComponent,
    KnownTeam,
    LongText,
    OwnSession,
    chosen_scope,
)
from mycelium.graph import Guard, Read, Step, Transaction
from mycelium.ids import digest, new_id
from mycelium.memory.gist import gist
from mycelium.session import Session
from mycelium.visibility import Visibility

# A session changes all the time, so its vector is in no index: live sessions are few, and scanned exactly.
_START = Step(
    "session.start",
    """
    MATCH (p:Person {id: $session.person_id})
    CREATE (p)-[:RAN]->(s:Session)
    SET s = $session
    WITH s SET s.vector = vecf32($vector)
    """,
)
_AS_READ = Guard(
    "session.as_read",
    "MATCH (s:Session {id: $session}) WHERE s.state = $state AND s.component_ids = $components",
)
_BEAT = Step(
    "session.beat",
    "MATCH (s:Session {id: $session}) SET s.seen_at = $now, s.state = 'LIVE', s.component_ids = $components",
)
_TOUCH_COMPONENTS = Step(
    "session.touch_components",
    """
    MATCH (s:Session {id: $session})
    UNWIND $rows AS component
    MATCH (c:Component {id: component})
    CREATE (s)-[:TOUCHES]->(c)
    """,
)
_TOUCH_FILES = Step(
    "session.touch_files",
    """
    MATCH (s:Session {id: $session})
    UNWIND $rows AS row
    MERGE (f:File {digest: row[0]}) ON CREATE SET f.path = row[1]
    MERGE (s)-[:TOUCHES]->(f)
    """,
)
_FILES = Read("session.files", "MATCH (:Session {id: $session})-[:TOUCHES]->(f:File) RETURN collect(f.path) AS files")
_END = Step("session.end", "MATCH (s:Session {id: $session}) SET s.state = 'ENDED', s.seen_at = $now")

_SILENT = "MATCH (s:Session {state: 'LIVE'}) WHERE s.seen_at < $cutoff"
_ANY_SILENT = Read("session.any_silent", f"{_SILENT} RETURN s.id AS id LIMIT 1")
_TIME_OUT = Step("session.time_out", f"{_SILENT} SET s.state = 'TIMED_OUT'")

Path = Annotated[Identifier, AfterValidator(lambda path: posixpath.normpath(path.replace("\\", "/")))]
Files = Annotated[list[Path], Field(max_length=limits.FILES, default_factory=list)]


class StartSession(Command):
    task: LongText
    components: Distinct[KnownComponent]
    files: Files
    project: Identifier | None = None
    visibility: Visibility
    team: KnownTeam | None = None


@mutation("startSession", StartSession)
async def start_session(change: Change, command: StartSession) -> Result:
    caller = change.caller
    session = Session(
        id=new_id("session"),
        created_at=change.now,
        seen_at=change.now,
        person_id=caller.person.id,
        key_id=caller.key_id,
        scope=chosen_scope(caller, command.visibility, command.team, command.components),
        task=command.task,
        project=command.project,
        component_ids=tuple(component.id for component in command.components),
    )
    vector = await caller.services.embedder.one(gist(session.task))
    change.do(_START, session=session, vector=vector)
    _touch(change, session, session.component_ids, command.files)
    await change.outbox.collect_waiting(caller, change, session.id)
    return {"session": session.id, "overlaps": await overlaps.detect(change, session, vector, command.files)}


class Heartbeat(InSession):
    components: Distinct[KnownComponent]
    files: Files


@mutation("heartbeat", Heartbeat)
async def heartbeat(change: Change, command: Heartbeat) -> Result:
    caller, before = change.caller, command.session
    new_components = [c.id for c in command.components if c.id not in before.component_ids]
    session = before.model_copy(update={"component_ids": (*before.component_ids, *new_components)})
    change.require(_AS_READ, session=before.id, state=before.state, components=before.component_ids)
    change.do(_BEAT, session=session.id, now=change.now, components=session.component_ids)
    _touch(change, session, new_components, command.files)

    files = command.files
    if not before.live:
        await change.outbox.collect_waiting(caller, change, session.id)
        [row] = await caller.read(_FILES, session=session.id)
        files = files + row["files"]
    if new_components or files or not before.live:
        await overlaps.detect(change, session, await caller.services.embedder.one(gist(session.task)), files)
    return {"session": session.id}


def _touch(change: Change, session: Session, component_ids: Sequence[str], files: Sequence[str]) -> None:
    change.do_each(_TOUCH_COMPONENTS, list(component_ids), session=session.id)
    change.do_each(_TOUCH_FILES, [(digest(path), path) for path in dict.fromkeys(files)], session=session.id)


class EndSession(Command):
    session: OwnSession = Field(alias="session_id")


@mutation("endSession", EndSession)
async def end_session(change: Change, command: EndSession) -> Result:
    change.do(_END, session=command.session.id, now=change.now)
    return {"session": command.session.id}


async def time_out_silent_sessions(janitor: Caller) -> None:
    services = janitor.services
    cutoff = services.clock.now() - timedelta(seconds=services.settings.session_timeout)
    if await janitor.read(_ANY_SILENT, cutoff=cutoff):
        transaction = Transaction("time out sessions")
        transaction.do(_TIME_OUT, cutoff=cutoff)
        await janitor.graph.commit(transaction)
