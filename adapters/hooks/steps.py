"""What a hook does at each moment of a run."""

import os
import time
from pathlib import Path

from mycelium.adapters.hooks import inbox, journal, memories, texts
from mycelium.adapters.hooks.api import Api
from mycelium.adapters.hooks.clients import Call
from mycelium.adapters.hooks.context import Context
from mycelium.adapters.hooks.run import Run, forget_old
from mycelium.adapters.hooks.watchdog import Watchdog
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
_PLACES = "query HookPlaces { org { components(first: 500) { nodes { name repositories paths } } } }"


class Steps:
    """The caller holds the run's lock. State is saved before each request, since any of them may be the last act."""

    def __init__(self, call: Call, repo: Repo, login: Login, run: Run, watchdog: Watchdog) -> None:
        self._call, self._repo, self._run, self._watchdog = call, repo, run, watchdog
        self._api = Api(login)
        self._context = Context()

    def take(self) -> None:
        steps = {"prompt": self._prompt, "tool": self._tool, "stop": self._stop, "end": self._end}
        if self._call.moment and (self._call.moment == "tool" or not self._call.in_subagent):
            try:
                steps[self._call.moment]()
            finally:  # What was gathered before a failure is still worth having.
                if self._context.text:
                    self._deliver(self._call.output(self._context.text), _STDOUT)

    def wake(self, reasons: set[str]) -> None:
        """Start a turn with the pending events, if there still are any that call for one."""
        kinds = inbox.add_pending(self._context, self._api, self._run)
        if reasons.intersection(kinds) or self._context.more:
            self._deliver(self._context.text, _STDERR, exit_code=2)

    def _prompt(self) -> None:
        run = self._run
        run.turn += 1
        if not run.task_seen and (task := texts.task_in(self._call.prompt)):
            run.task_seen, run.prompt = True, task
            forget_old()
        run.save()
        if run.task_seen:
            self._check_in()
            run.checked_at = time.time()
            run.save()

    def _tool(self) -> None:
        call, run = self._call, self._run
        failure = call.failure
        self._note_work(failed=bool(failure))
        if run.task_seen and call.takes_context:
            if _due(run.checked_at):
                run.checked_at = time.time()  # Even if the server is down: it may cost a minute's hooks one wait.
                run.save()
                self._check_in(failure)
            elif failure:
                self._recall_error(failure)
        elif run.task_seen and _due(run.beat_at):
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
        run.task_seen, run.prompt = False, ""
        run.save()
        if run.session:
            inbox.acknowledge(self._api, run)
            self._api.mutate("endSession", sessionId=run.session)
            run.session = None
            run.save()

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
        run.save()

    def _check_in(self, failure: str = "") -> None:
        run = self._run
        self._beat()
        if run.prompt:
            # With no session, so that the prompt cannot become a wording that the server learns.
            memories.add_related(self._context, self._api, run, run.prompt, "the first prompt")
            self._context.answers_prompt = True
            if not self._context.text:
                run.prompt = ""
                run.save()
        if failure and not self._context.text:
            self._recall_error(failure)
        inbox.add_pending(self._context, self._api, run)

    def _beat(self) -> None:
        """Starting is a heartbeat if the run has a session, and mends things if that session was ended."""
        from mycelium.scrub import scrub

        run, project, branch = self._run, scrub(self._repo.project), self._repo.branch
        run.beat_at = time.time()
        run.save()
        session = self._api.mutate(
            "startSession",
            "session { id }",
            runId=self._call.run_id,
            task=scrub(f"Working in {project}" + (f" on {branch}" if branch else "")),
            project=project,
            prompt=run.prompt or None,
            components=[] if run.session else self._whole_components(project),
            files=[file for file in map(scrub, run.files) if file.strip()],
        )["session"]["id"]
        if session != run.session:
            run.session, run.unacknowledged = session, None
        run.files = []
        run.save()

    def _whole_components(self, project: str) -> list[str]:
        """Those that any work in this repository is on, so that their notices and plans come before the first edit."""
        components = self._api.call(_PLACES)["org"]["components"]["nodes"]
        return [each["name"] for each in components if project in each["repositories"] and not each["paths"]][:100]

    def _recall_error(self, output: str) -> None:
        from zlib import crc32

        run, error = self._run, texts.error_in(output)
        if error and (checksum := crc32(error.encode())) not in run.errors:
            memories.add_related(self._context, self._api, run, error, "a failed command's error", run.session)
            run.errors = [*run.errors[-99:], checksum]
            if not self._context.text:
                run.save()

    def _deliver(self, output: str, descriptor: int, exit_code: int = 0) -> None:
        """Print, then note it, then acknowledge. Dying in between can delay an event, but never lose it."""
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
        inbox.acknowledge(self._api, run)


def _due(last: float) -> bool:
    return not 0 <= time.time() - last < CHECK_SECONDS
