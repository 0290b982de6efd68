"""Decides what one hook asks the server about the agent's prompt, error or code, and adds the answers to its output."""

from functools import cached_property
from typing import TYPE_CHECKING
from zlib import crc32

from mycelium.adapters.hooks import inbox, memories, queries, texts
from mycelium.adapters.hooks.api import Api
from mycelium.adapters.hooks.clients import HookCall
from mycelium.adapters.hooks.context import Context
from mycelium.adapters.hooks.memories import Cue
from mycelium.adapters.hooks.queries import Part
from mycelium.adapters.hooks.run_state import TASK_TOLD, RunState
from mycelium.adapters.local.repo import Repo

if TYPE_CHECKING:
    from mycelium.adapters.hooks.guard import Work


class Advice:
    def __init__(self, call: HookCall, repo: Repo | None, run: RunState, api: Api, context: Context) -> None:
        self._call, self._repo, self._run, self._api, self._context = call, repo, run, api, context
        self._told = run.told_to(call.agent_id)
        self._has_asked = False

    def fetch(self, *, with_inbox: bool = False, only_for: set[str] | None = None) -> None:
        """Check the edits and recall for one cue, at most once in a hook, and read the inbox in the same request.

        With `only_for`, the inbox is left unread unless it has an event of one of those types.
        """
        run, context, first, self._has_asked = self._run, self._context, not self._has_asked, True
        may_speak = first and (self._call.accepts_context or self._call.phase == "stop")
        root = next(iter(run.unchecked), None) if may_speak else None
        work = self._work(root) if root else None
        cue, key = self._cue(work) if may_speak and self._call.accepts_context else (None, "")
        users = self._file_users_query() if may_speak else None
        found, pages = queries.read(self._api, run, work and work.query, cue and cue.query, users, inbox=with_inbox)
        if work:
            from mycelium.adapters.hooks import guard

            guard.add_warnings(context, self._told, work, found["check"])
        context.checked = root or context.checked
        if cue:
            before = context.text
            memories.add_related(context, self._told, cue, found["recall"], work.repo if work else self._repo)
            if key:
                context.told.append(key)
            if cue.text == run.prompt and not cue.code:
                context.prompt_brought = "memories" if context.text != before else "nothing"
        if users:
            from mycelium.adapters.hooks import file_users, guard

            file_users.add_notices(context, self._told, guard.checkout_of(self._read[0][0]), found["fileUsers"])
        if self._call.in_subagent:
            inbox.show_collisions(context, self._told, pages)
        elif only_for is None or any(
            event["__typename"] in only_for and not inbox.is_over(event)
            for page in pages.values()
            for event in page["nodes"]
        ):
            inbox.add_pending(context, pages)

    @cached_property
    def _read(self) -> list[tuple[Repo, str]]:
        """The files that the agent has just read, in the first repository that has any."""
        found = [each for each in self._call.connected_files(self._call.read) if (each[0].root / each[1]).is_file()]
        return [each for each in found if each[0] == found[0][0]]

    def _file_users_query(self) -> Part | None:
        if not self._read:
            return None
        from mycelium.adapters.hooks import file_users, guard

        repo = self._read[0][0]
        session = self._run.place_sessions.get(str(repo.common_dir))
        return file_users.query(guard.checkout_of(repo), [path for _, path in self._read], session)

    def _work(self, root: str) -> "Work | None":
        from mycelium.adapters.hooks import guard

        return guard.unchecked_work(self._call, root, self._run.unchecked[root])

    def _cue(self, work: "Work | None") -> tuple[Cue | None, str]:
        """The most telling thing that this agent has not had a recall for, and the key that records that it has."""
        call, run, told = self._call, self._run, self._told
        if self._repo and run.prompt and not call.in_subagent:
            return Cue("the prompt", run.prompt), ""
        error = texts.error_in(call.failure) if self._repo and call.failure else ""
        if error and (key := f"error:{crc32(error.encode())}") not in told:
            return Cue("a failed command's error", error), key
        if self._repo and run.recalled_for and TASK_TOLD not in told:
            # A subagent or a compacted context. The memories are recalled afresh, as one may have been forgotten.
            return Cue("the run's task, which this context lacked", run.recalled_for), TASK_TOLD
        if work and work.edited:
            from mycelium.adapters.local.checkout import footprint_input

            return Cue(f"the edit of {work.edited[0].path}", run.task, footprint_input(work.repo, work.edited)), ""
        return self._reading()

    def _reading(self) -> tuple[Cue | None, str]:
        read = self._read
        key = f"read:{crc32(repr([self._run.task, read, self._call.read_range]).encode())}"
        if not read or key in self._told:
            return None, ""
        from mycelium.adapters.hooks import guard
        from mycelium.adapters.local.checkout import footprint_input

        repo, path = read[0]
        files = guard.read_files(self._call, repo, [path for _, path in read])
        return Cue(f"the reading of {path}", self._run.task, footprint_input(repo, files)), key
