"""What a hook does after a prompt or a tool call, in a new context, when the agent stops and when the run ends."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from mycelium.adapters.hooks import inbox, journal, queries, replies, scans, texts
from mycelium.adapters.hooks.advice import Advice
from mycelium.adapters.hooks.api import Api, ApiError
from mycelium.adapters.hooks.clients import HookCall
from mycelium.adapters.hooks.context import Context
from mycelium.adapters.hooks.run_state import TASK_TOLD, RunState, delete_old_files
from mycelium.adapters.hooks.sessions import Sessions
from mycelium.adapters.hooks.tracking import Tracking
from mycelium.adapters.hooks.watchdog import OutOfTime, Watchdog
from mycelium.adapters.local.login import Login
from mycelium.adapters.local.repo import Repo

CHECK_SECONDS = 60
NUDGE = (
    "Mycelium: if this work taught you something that would save a colleague time, save it now with the remember "
    "tool: the problem, what solved it, and the dead ends. If you used a recalled memory, report how it went with "
    "the outcome tool. If there is nothing worth saving, just finish. You will not be asked again."
)

_WORTH_GOING_ON = {"CollisionFound", "TurnRequested", "TaskUnblocked", "TaskFreed", "ReservedFileEdited"}
"""The events for which an agent that has stopped is given another turn."""
_STDOUT, _STDERR = 1, 2
_HAS_EDITED = "has edited"
"""The key in `RunState.told_to` of a subagent that is shown the run's collisions, as they may be its own."""
_HANDLE = "handle:"
"""The prefix of the key in `RunState.told_to` that records which run handle the agent was given."""


class Handler:
    """Handles one hook call, under the run's lock. State is saved before each request, as the deadline may kill it.

    `repo` is None if the working folder is not in a connected repository. Prompts and command output are then not sent.
    Modules that run git are imported where they are used, so that a hook with nothing to do does not load them.
    """

    def __init__(self, call: HookCall, repo: Repo | None, login: Login, run: RunState, watchdog: Watchdog) -> None:
        self._call, self._repo, self._run, self._watchdog = call, repo, run, watchdog
        self._api = Api(login, watchdog)
        self._sessions = Sessions(call, run, self._api)
        self._tracking = Tracking(call, repo, run, self._sessions)
        self._context = Context()
        self._advice = Advice(call, repo, run, self._api, self._context)
        self._told = run.told_to(call.agent_id)
        self._may_need_ack = False
        """Whether this hook or an MCP tool has read inbox events."""
        if repo:
            self._tracking.place_of(repo)["branch"] = repo.branch
            run.home = str(repo.common_dir)
            run.has_work |= run.begun and scans.has_work(str(repo.root))

    def handle(self, edited: Sequence[tuple[Repo, str]]) -> None:
        handlers = {
            "prompt": self._prompt,
            "tool": lambda: self._tool(edited),
            "compact": self._new_context,
            "start": self._new_context,
            "stop": self._stop,
            "end": self._end,
        }
        if self._call.phase and (self._call.phase in ("tool", "compact", "start") or not self._call.in_subagent):
            try:
                handlers[self._call.phase]()
            finally:  # Print what was gathered, even if a later request failed.
                self._add_handle()
                self._deliver(self._context.text and self._call.output(self._context.text), _STDOUT)
                self._sessions.request_scans()
            if self._may_need_ack:
                self._acknowledge()

    def wake(self, event_types: set[str]) -> None:
        """Print the unread events and exit 2, which starts a turn, if any is of `event_types` or did not fit."""
        self._sessions.heartbeat()
        inbox.acknowledge(self._api, self._run)
        kinds = inbox.add_pending(self._context, queries.read(self._api, self._run, inbox=True)[1])
        if event_types.intersection(kinds) or self._context.overflow:
            self._deliver(self._context.text, _STDERR, exit_code=2)
            self._acknowledge()

    def _prompt(self) -> None:
        run = self._run
        run.turn += 1
        if self._repo and (task := texts.task_in(self._call.prompt)):
            run.cue = run.cue if run.task else task
            run.task = run.prompt = task
            self._begin()
        run.save()
        if self._repo:
            from mycelium.adapters.hooks import guard

            guard.edits_of(self._call, self._repo).begin_turn()
            self._sessions.note_change(self._repo)
        if run.begun:
            self._check_in()
            run.checked_at = time.time()
            run.save()

    def _tool(self, edited: Sequence[tuple[Repo, str]]) -> None:
        call, run = self._call, self._run
        self._record_reply()
        if self._tracking.record_tool(edited):
            self._begin()
            self._told += [_HAS_EDITED] if call.in_subagent and _HAS_EDITED not in self._told else []
        run.save()
        if not (run.begun or call.read) or not _due(run.unanswered_at):
            return
        with self._noting_timeout():
            reads_inbox = run.begun and call.accepts_context and not call.in_subagent
            peeks = call.accepts_context and run.has_work and _HAS_EDITED in self._told
            # An edit does not wait: edits come in bursts, and each would wait for the scan of the one before.
            if (reads_inbox or peeks) and not edited:
                self._sessions.wait_for_scans()
            if reads_inbox and _due(run.checked_at):
                run.checked_at = time.time()  # Set first, so that an outage delays only one hook a minute.
                if self._repo and run.has_work:  # The last scan may have failed, or the user may have edited.
                    self._sessions.note_change(self._repo)
                run.save()
                self._check_in()
            else:
                self._advice.fetch(with_inbox=peeks or (reads_inbox and run.has_work))
                self._may_need_ack |= reads_inbox and run.has_work
                if run.begun and (_due(run.beat_at) or self._sessions.lacks_session):
                    self._sessions.heartbeat()
            self._tracking.learn(self._api)

    @contextmanager
    def _noting_timeout(self) -> Iterator[None]:
        try:
            yield
        except OutOfTime:
            self._run.unanswered_at = time.time()
            self._run.save()
            raise

    def _new_context(self) -> None:
        """A subagent has started, or a compaction drops what an agent was told."""
        if self._call.compacted:
            self._told.clear()
            self._run.save()
        if self._call.accepts_context:
            self._advice.fetch()

    def _stop(self) -> None:
        run, may_continue = self._run, self._call.may_continue
        worked = run.edits >= 3 or run.failures >= 2 or (run.edits and run.commands)
        if self._repo and run.has_work:  # A background command may have changed files since the last hook.
            self._sessions.note_change(self._repo)
            self._sessions.request_scans()
        if may_continue and (run.unchecked or run.has_work):
            self._sessions.wait_for_scans()
            self._advice.fetch(with_inbox=run.has_work, only_for=_WORTH_GOING_ON)
            self._may_need_ack = True
        if may_continue and run.sessions and not self._context.text and _due(run.unanswered_at):
            from mycelium.adapters.hooks import open_tasks

            with suppress(ApiError, OSError):  # The nudges below need no server.
                open_tasks.remind(self._api, run, self._context)
        if self._context.text:
            return
        if may_continue and run.drafts:
            from mycelium.adapters.hooks.learning import ask_to_complete

            for id, error in list(run.drafts.items())[-3:]:
                self._context.add(ask_to_complete(id, error), [f"{id} was saved when a failing check passed"])
            run.drafts, run.nudged = {}, True
        elif may_continue and run.sessions and worked and not run.nudged:
            run.nudged = True
            work = f"{run.edits} edits and {run.commands} commands, of which {run.failures} failed"
            self._context.add(NUDGE, [f"the agent stopped after {work}, and had saved nothing"])
        elif run.sessions and any(place["files"] for place in run.places.values()):
            self._sessions.heartbeat()

    def _end(self) -> None:
        """End the run's sessions. `told` is kept: after a resume, those memories are still in the model's context."""
        from mycelium.adapters.hooks import run_edits

        run = self._run
        run.turn += 1
        had_session = run.sessions or run.begun or run.used_tools
        run.begun = run.used_tools = False
        run.task = run.prompt = run.cue = run.recalled_for = ""
        run.checked_at = run.beat_at = 0.0
        run.failed_checks, run.unchecked, run.has_work = [], {}, False
        self._sessions.request_scans()
        run.save()
        run_edits.delete(self._call.run_id)
        if had_session and run.home in run.places:
            # `startSession` looks up the run's session, which an MCP tool may have started without the hooks knowing.
            [session, *_] = self._sessions.start(run.places[run.home], may_add=not run.sessions)
            inbox.acknowledge(self._api, run)
            self._api.mutate("endSession", sessionId=session, wholeRun=True)
            run.sessions, run.run_of, run.places, run.place_sessions, run.unscanned = [], "", {}, {}, {}
            run.save()

    def _begin(self) -> None:
        if not self._run.begun:
            self._run.begun = True
            delete_old_files()

    def _record_reply(self) -> None:
        run, reply = self._run, self._call.reply
        if cursors := replies.cursors_in(replies.receipt_in(reply)):
            run.unacknowledged |= cursors
            self._may_need_ack = True
        if (handle := self._call.handle) and not run.sessions and not self._call.in_subagent:
            run.run_of = handle
            self._note_handle(handle)
        if saved := replies.saved_memory_in(reply) or self._call.memory_saved_by_command:
            self._told.append(saved)

    def _note_handle(self, handle: str) -> None:
        self._told[:] = [*(key for key in self._told if not key.startswith(_HANDLE)), _HANDLE + handle]

    def _check_in(self) -> None:
        if not self._run.sessions:
            self._advice.fetch()  # Recall first, in case a slow link leaves time for only one request.
        self._sessions.heartbeat()
        self._advice.fetch(with_inbox=True)
        self._may_need_ack = True

    def _add_handle(self) -> None:
        """Tell the agent its run handle if that has changed. Codex needs none: it sends its run id with each call."""
        call, run, context = self._call, self._run, self._context
        if call.accepts_context and call.open_to and run.sessions and _HANDLE + run.sessions[0] not in self._told:
            line = replies.handle_line(run.sessions[0])
            if context.fits(f"\n\n{line}"):
                context.add(line, [f"{run.sessions[0]} is the session that the run's tools should use"])
                context.handle = run.sessions[0]

    def _acknowledge(self) -> None:
        with suppress(OutOfTime):
            inbox.acknowledge(self._api, self._run)

    def _deliver(self, output: str, descriptor: int, exit_code: int = 0) -> None:
        """Print, then save what was printed. Acknowledging comes later, so a crash in between cannot lose an event."""
        run, context = self._run, self._context
        if context.is_empty:
            return
        with self._watchdog.exit_lock:
            unwritten = output.encode(errors="replace")
            while unwritten:
                unwritten = unwritten[os.write(descriptor, unwritten) :]
            self._watchdog.exit_code = exit_code
            self._told += [key for key in context.told if key not in self._told]
            run.unacknowledged |= context.cursors
            run.unchecked.pop(context.checked or "", None)
            if context.handle:
                self._note_handle(context.handle)
            if context.prompt_brought == "memories":
                run.recalled_for = run.prompt
                self._told.append(TASK_TOLD)
            run.prompt = "" if context.prompt_brought else run.prompt
            run.save()
            if context.text or context.held_back:
                journal.record(self._call, self._repo, context)
        if context.text:
            self._watchdog.on_timeout = None
        if output and context.warned:
            from mycelium.adapters.hooks import guard

            guard.record_shown(run, *context.warned)


def _due(last: float) -> bool:
    return not 0 <= time.time() - last < CHECK_SECONDS
