"""Starting a session, its heartbeats, ending it, and timing it out."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Annotated

from pydantic import BeforeValidator, Field

from mycelium.common import limits
from mycelium.common.ids import new_id
from mycelium.common.project_keys import project_key
from mycelium.common.scrubbing import scrub_with_report
from mycelium.coordination import delivery, escalation, leases, presence, runs
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.directory import Component
from mycelium.core.inbox import Kind
from mycelium.core.session import AS_NODE, AS_READ, Channel, Session, SessionState
from mycelium.gate import Change, Command, Result, mutation, optional, optional_list, required, transact
from mycelium.gate.fields import (
    Distinct,
    FilePath,
    Identifier,
    InSession,
    KnownComponent,
    LongRemark,
    LongText,
    OwnSession,
)
from mycelium.graph import Step, Unchanged, Unscoped
from mycelium.search.log_summary import summarise

_START = Step(
    "session.start",
    """
    MATCH (p:Person {id: $session.person_id})
    CREATE (p)-[:RAN]->(s:Session)
    SET s = $session
    """,
)
_SET_PROJECT = Step(
    "session.set_project", "MATCH (s:Session {id: $session}) SET s.project = $project, s.project_key = $key"
)
_SET_REPORTS_WORK = Step("session.set_reports_work", "MATCH (s:Session {id: $session}) SET s.reports_work = true")
_DESCRIBE = Step("session.describe", "MATCH (s:Session {id: $session}) SET s += $facts")
_UNSEEN_SINCE = Unchanged("session.unseen_since", "Session", "seen_at")
_CLOSE = Step("session.close", "MATCH (s:Session {id: $session}) SET s.state = $state, s.seen_at = $seen_at")
_SILENT = Unscoped(
    "session.silent",
    f"MATCH (n:Session {{state: 'LIVE'}}) WHERE n.seen_at < $cutoff AND ($id IS NULL OR n.id = $id)\nRETURN {AS_NODE}",
)

Files = Annotated[list[FilePath], Field(max_length=limits.FILES)]


def _up_to_unclosed_private(prompt: str) -> str:
    """Cut the prompt at an unclosed `<private>`. It is only used for matching, so that beats refusing the session."""
    if len(prompt) <= limits.LONG_TEXT and "<" in prompt and (scrubbed := scrub_with_report(prompt)).unclosed:
        return scrubbed.text
    return prompt


class StartSession(runs.InRun):
    """The start of an agent's run, or of its work in another project."""

    components: Distinct[KnownComponent] = optional_list("The components that it will touch.")
    files: Files = optional_list("Its files, relative to the project's root. They place it on components too.")
    prompt: Annotated[LongRemark, BeforeValidator(_up_to_unclosed_private)] = optional(
        "Used instead of `task` to find similar work, until a heartbeat states the task. Shown to nobody. An "
        "empty one says that there is nothing to match yet. An unclosed `<private>` drops the rest of it."
    )
    branch: Identifier | None = optional("The branch that is checked out. A later call replaces it.")
    client: Identifier | None = optional(
        'The program that runs it, such as "claude-code". The first name is kept, unless hooks give another.'
    )
    simulated: bool = optional("Label the session as a simulation's, such as the demo's fleet.", default=False)
    reports_work: bool = optional(
        "Whether the session will call `reportWork`. Sharing a file with another that does is then no overlap.",
        default=False,
    )
    receives_for_person: bool = optional(
        "Whether it gets what is sent to its person, or waits for them. Pass false from a page or a script that "
        "only acts: it then gets just what concerns the session itself, such as answers and turns. Its task is "
        "matched with no other task and no question.",
        default=True,
    )

    @property
    def cue(self) -> str | None:
        return summarise(self.prompt or "") if "prompt" in self.model_fields_set and not self.states_task else None


@mutation()
async def start_session(change: Change, command: StartSession) -> Result:
    if command.run_of and not command.project:  # `runOf` supplies the default project, even if it has ended.
        command = command.model_copy(update={"project": command.run_of.project})
    run = await runs.find(change, command)
    change.assume(AS_READ, *run.sessions)
    components = [*command.components, *_whole_repository(change.caller, command)]
    if session := run.session_in(command.project):
        runs.reject_narrower_visibility(change.caller, command, session)
        if command.project and not session.project_key:
            session = _give_project(change, session, command.project)
        if command.reports_work and not session.reports_work:
            change.do(_SET_REPORTS_WORK, session=session.id)
            session = session.model_copy(update={"reports_work": True})
        _describe(change, session, command)
        task = command.task if command.states_task else None
        component_ids = [each.id for each in components]
        found = await presence.refresh(change, session, component_ids, command.files, task=task, cue=command.cue)
    else:
        session, found = await _start(change, command, run, components)

    others = [other for other in run.sessions if other.id != session.id]
    for other in others:
        if not other.live:
            await presence.refresh(change, other, [], [])
    if others:
        runs.keep_live(change, session)
    runs.record_channel(change, command, run, [session, *others])
    if command.channel:
        for own in run.sessions:
            delivery.confirm_shown(change, own)
    return {
        "session": session.id,
        "overlaps": found,
        "run": [each.id for each in (session, *others)],
        "hooked": bool(run.open_to or command.open_to),
        "started": not run.sessions,
        "other_runs": [other.sessions[0].id for other in run.others],
    }


def _whole_repository(caller: Caller, command: StartSession) -> list[Component]:
    """For hooks, which name no components: the components that cover the whole repository."""
    placed = caller.directory.components_at(command.project, ["."]) if command.channel is Channel.HOOKS else []
    return [component for component in placed if not component.paths]


def _describe(change: Change, session: Session, command: StartSession) -> None:
    """Store a changed branch or client. Hooks know their client for certain, and MCP tools only guess at it."""
    client = command.client if command.channel is Channel.HOOKS or not session.client else None
    given = {"branch": command.branch, "client": client}
    if facts := {name: value for name, value in given.items() if value and value != getattr(session, name)}:
        change.do(_DESCRIBE, session=session.id, facts=facts)


def _give_project(change: Change, session: Session, project: str) -> Session:
    key = project_key(project)
    for step in (_SET_PROJECT, leases.SET_PROJECT):
        change.do(step, session=session.id, project=project, key=key)
    return session.model_copy(update={"project": project, "project_key": key})


async def _start(
    change: Change, command: StartSession, run: runs.Run, named: Sequence[Component]
) -> tuple[Session, list[str]]:
    caller = change.caller
    components = [*named, *caller.directory.components_at(command.project, command.files)]
    session = Session(
        id=new_id("session"),
        created_at=change.now,
        seen_at=change.now,
        person_id=caller.person.id,
        key_id=caller.key_id,
        scope=runs.scope_for_new_session(caller, command, run, components),
        task=command.task,
        cue=command.cue if command.receives_for_person else "",
        stated=command.states_task,
        simulated=command.simulated or any(other.simulated for other in run.sessions),
        receives_for_person=command.receives_for_person,
        reports_work=command.reports_work,
        project=command.project,
        branch=command.branch,
        client=command.client,
        project_key=project_key(command.project) if command.project else "",
        component_ids=tuple(dict.fromkeys(component.id for component in components)),
        run_digest=run.digest,
    )
    change.do(_START, session=session)
    return session, await presence.arrive(change, session, command.files)


class Heartbeat(InSession):
    """Keeps a session live. The lists add to the components and files that it touches."""

    components: Distinct[KnownComponent] = optional_list("Components to add to the session.")
    files: Files = optional_list("Files to add to the session.")
    task: LongText | None = optional("What it is working on now, if that has changed.")


@mutation()
async def heartbeat(change: Change, command: Heartbeat) -> Result:
    component_ids = [component.id for component in command.components]
    overlap_ids = await presence.refresh(change, command.session, component_ids, command.files, task=command.task)
    runs.keep_live(change, command.session)
    return {"session": command.session.id, "overlaps": overlap_ids}


class EndSession(Command):
    """The end of an agent's run."""

    session: OwnSession = required("A session of your own.", alias="session_id")
    whole_run: bool = optional("Whether to end the run's sessions in other projects too.", default=True)
    summary: LongRemark = optional("What came of the work, for whoever may see the session.")


@mutation()
async def end_session(change: Change, command: EndSession) -> Result:
    ending = {command.session.id: command.session}
    # If the session has ended already, a later run may have reused its run id. Leave that run alone.
    if command.whole_run and command.session.state is not SessionState.ENDED:
        ending |= {each.id: each for each in (await runs.for_session(change, command.session)).sessions}
    if command.summary:  # Only this session gets it, since the run's others may have a wider audience.
        change.do(_DESCRIBE, session=command.session.id, facts={"summary": command.summary})
    for session in ending.values():
        await _close(change, session, SessionState.ENDED)
        change.do(leases.RELEASE_ALL, session=session.id)
        change.wakes.add(session.id)
    return {"session": command.session.id}


async def _close(change: Change, session: Session, state: SessionState) -> None:
    """End or time out a session. Its unhandled events go back to its person, and its open questions are rerouted."""
    change.assume(AS_READ, session)
    ending = state is SessionState.ENDED and session.state is not state
    change.do(_CLOSE, session=session.id, state=state, seen_at=change.now if ending else session.seen_at)
    if session.live:
        change.log(ActivityKind.SESSION_ENDED, session.id, session.scope, session.person_id)
        owed = await change.outbox.close_session(session)
        question_ids = [event.subject_id for event in owed if event.kind is Kind.QUESTION_ROUTED]
        await escalation.reroute_from_closed_session(change, session, question_ids)


async def time_out_silent_sessions(janitor: Caller, until: datetime) -> None:
    cutoff = until - timedelta(seconds=janitor.services.settings.session_timeout)

    async def time_out(id: str, change: Change) -> None:
        for session in await janitor.records(Session, _SILENT, cutoff=cutoff, id=id):
            change.assume(_UNSEEN_SINCE, session)
            await _close(change, session, SessionState.TIMED_OUT)

    for session in await janitor.records(Session, _SILENT, cutoff=cutoff, id=None):
        await transact("time out a session", janitor, partial(time_out, session.id))
