"""What a hook does at each moment of a run."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from mycelium.adapters.hooks import inbox, journal, memories, reading, texts
from mycelium.adapters.hooks.api import Api
from mycelium.adapters.hooks.clients import Call
from mycelium.adapters.hooks.context import Context
from mycelium.adapters.hooks.run import Run, forget_old
from mycelium.adapters.hooks.watchdog import OutOfTime, Watchdog
from mycelium.adapters.local.login import Login
from mycelium.adapters.local.repo import Repo

CHECK_SECONDS = 60
NUDGE = (
    "Mycelium: if this work taught you something that would save a colleague time, save it now with the remember "
    "tool: the problem, what solved it, and the dead ends. If you used a recalled memory, report how it went with "
    "the outcome tool. If there is nothing worth saving, just finish. You will not be asked again."
)

_STDOUT, _STDERR = 1, 2
_MOST_FILES = 1_000
_LONGEST_PATH = 500


class Steps:
    """The caller holds the run's lock. State is saved before each request, since any of them may be the last act."""

    def __init__(self, call: Call, repo: Repo, login: Login, run: Run, watchdog: Watchdog) -> None:
        self._call, self._repo, self._run, self._watchdog = call, repo, run, watchdog
        self._api = Api(login, watchdog)
        self._context = Context()
        self._failure = ""
        """A failed command's output, until memory has been asked about it."""
        self._read_inbox = False

    def take(self) -> None:
        steps = {"prompt": self._prompt, "tool": self._tool, "stop": self._stop, "end": self._end}
        if self._call.moment and (self._call.moment == "tool" or not self._call.in_subagent):
            try:
                steps[self._call.moment]()
            finally:  # What was gathered before a failure is still worth having.
                if self._context.text:
                    self._deliver(self._call.output(self._context.text), _STDOUT)
            if self._read_inbox:
                self._acknowledge()

    def wake(self, reasons: set[str]) -> None:
        """Start a turn with the pending events, if there still are any that call for one."""
        inbox.acknowledge(self._api, self._run)
        kinds = inbox.add_pending(self._context, reading.read(self._api, self._run, inbox=True)["inbox"])
        if reasons.intersection(kinds) or self._context.more:
            self._deliver(self._context.text, _STDERR, exit_code=2)
            self._acknowledge()

    def _prompt(self) -> None:
        run = self._run
        run.turn += 1
        if not run.task_seen and (task := texts.task_in(self._call.prompt)):
            run.task_seen, run.prompt, run.cue = True, task, task
            self._begin()
        run.save()
        if run.begun:
            self._check_in()
            run.checked_at = time.time()
            run.save()

    def _tool(self) -> None:
        call, run = self._call, self._run
        failure = call.failure
        self._note_work(failed=bool(failure))
        if run.begun and call.takes_context:
            self._failure = failure
            if _due(run.checked_at):
                run.checked_at = time.time()  # Even if the server is down: it may cost a minute's hooks one wait.
                run.save()
                self._check_in()
            if self._failure and not self._context.text:
                self._read()
        elif run.begun and _due(run.beat_at):
            self._beat()

    def _stop(self) -> None:
        run = self._run
        worked = run.edits >= 3 or run.failures >= 2 or (run.edits and run.commands)
        if run.session and worked and not run.nudged and self._call.may_continue:
            run.nudged = True
            work = f"{run.edits} edits and {run.commands} commands, of which {run.failures} failed"
            self._context.add(NUDGE, [f"the agent stopped after {work}, and had saved nothing"])
        elif run.session and run.files:
            self._beat()

    def _end(self) -> None:
        """A run that is resumed starts a new session. What it was told stays, as it does in the model's context."""
        run = self._run
        run.turn += 1
        had_session = run.session or run.begun or run.used_tools
        run.task_seen = run.begun = run.used_tools = False
        run.prompt = run.cue = ""
        run.checked_at = run.beat_at = 0.0
        run.save()
        if had_session:
            self._start()  # Finds the run's session even if a tool started it.
            inbox.acknowledge(self._api, run)
            self._api.mutate("endSession", sessionId=run.session)
            run.session = None
            run.save()

    def _begin(self) -> None:
        if not self._run.begun:
            self._run.begun = True
            forget_old()

    def _note_work(self, *, failed: bool) -> None:
        call, run = self._call, self._run
        paths = [self._repo.relative(Path(call.folders[0], path)) for path in call.edited]
        files = [path for path in paths if path and path.isprintable() and len(path) <= _LONGEST_PATH]
        run.files = list(dict.fromkeys([*run.files, *files]))[-_MOST_FILES:]
        run.edits += bool(files) and (call.client != "cursor" or not call.tool)  # Cursor reports an edit twice.
        run.commands += call.ran_command
        run.failures += failed
        run.nudged |= call.saved_memory
        run.turn += not call.in_subagent
        run.used_tools = True
        if files or failed:
            self._begin()
        run.save()

    def _check_in(self) -> None:
        self._beat()
        self._read(with_inbox=True)

    def _beat(self) -> None:
        from mycelium.scrub import scrub

        run = self._run
        run.beat_at = time.time()
        run.save()
        components = [] if run.session else self._whole_components()
        self._start(components=components, files=[file for file in map(scrub, run.files) if file.strip()])
        run.files, run.cue = [], ""
        run.save()

    def _start(self, **places: list[str]) -> None:
        """Starting is a heartbeat if the run has a session, and mends things if that session was ended."""
        from mycelium.scrub import scrub

        run, project, branch = self._run, scrub(self._repo.project), self._repo.branch
        session = self._api.mutate(
            "startSession",
            "session { id }",
            runId=self._call.run_id,
            task=scrub(f"Working in {project}" + (f" on {branch}" if branch else "")),
            project=project,
            prompt=run.cue,
            **places,
        )["session"]["id"]
        if session != run.session:
            run.session, run.unacknowledged = session, None

    def _whole_components(self) -> list[str]:
        """Those that any work in this repository is on, so that their notices and plans come before the first edit."""
        components, project = self._read(with_places=True)["org"]["components"]["nodes"], self._repo.project
        return [each["name"] for each in components if project in each["repositories"] and not each["paths"]][:100]

    def _read(self, *, with_inbox: bool = False, with_places: bool = False) -> Any:
        """One request, which also takes along whatever memory has yet to be asked. A hook injects one recall."""
        run, context = self._run, self._context
        may_ask = self._call.takes_context and self._call.moment != "stop" and not context.ids
        prompt = run.prompt if may_ask else ""
        error = self._new_error() if may_ask and not prompt else ""
        found = reading.read(self._api, run, prompt or error, inbox=with_inbox, places=with_places)
        if prompt or error:
            cause = "the first prompt" if prompt else "a failed command's error"
            memories.add_related(context, run, found["recall"], cause)
            if error:
                run.errors = [*run.errors[-99:], _checksum(error)]
            elif context.ids:
                context.answers_prompt = True
            else:
                run.prompt = ""
            if not context.ids:
                run.save()
        if with_inbox:
            inbox.add_pending(context, found["inbox"])
            self._read_inbox = True
        return found

    def _new_error(self) -> str:
        output, self._failure = self._failure, ""
        error = output and texts.error_in(output)
        return error if error and _checksum(error) not in self._run.errors else ""

    def _acknowledge(self) -> None:
        with suppress(OutOfTime):
            inbox.acknowledge(self._api, self._run)

    def _deliver(self, output: str, descriptor: int, exit_code: int = 0) -> None:
        """Print, then note it, before acknowledging. Dying in between can delay an event, but never lose it."""
        run, context = self._run, self._context
        with self._watchdog.shield:
            unwritten = output.encode(errors="replace")
            while unwritten:
                unwritten = unwritten[os.write(descriptor, unwritten) :]
            self._watchdog.exit_code = exit_code
            run.told += context.ids
            run.unacknowledged = context.cursor or run.unacknowledged
            if context.answers_prompt:
                run.prompt = ""
            run.save()
            journal.record(self._call, self._repo, context.text, context.reasons)
        self._watchdog.last_words = None


def _checksum(error: str) -> int:
    from zlib import crc32

    return crc32(error.encode())


def _due(last: float) -> bool:
    return not 0 <= time.time() - last < CHECK_SECONDS
