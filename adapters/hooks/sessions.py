"""Starts a run's sessions, one for each repository that it works in, and keeps them live."""

import time
from pathlib import Path

from mycelium.adapters.hooks import scans
from mycelium.adapters.hooks.api import Api, ApiError, Unavailable
from mycelium.adapters.hooks.clients import HookCall
from mycelium.adapters.hooks.run_state import RunState, TrackedRepo
from mycelium.adapters.hooks.watchdog import allowed_seconds
from mycelium.adapters.local import connected
from mycelium.adapters.local.repo import Repo, find


class Sessions:
    def __init__(self, call: HookCall, run: RunState, api: Api) -> None:
        self._call, self._run, self._api = call, run, api

    def heartbeat(self) -> None:
        """Keep the run's sessions live, and send each repository's edited files to its session."""
        run = self._run
        run.beat_at = time.time()
        run.places = {name: place for name, place in run.places.items() if not _was_disconnected(name, place)}
        if run.home not in run.places:
            run.sessions, run.begun, run.prompt, run.cue, run.recalled_for, run.task = [], False, "", "", "", ""
        run.save()
        if (home := run.places.get(run.home)) is None:
            return
        for name in [
            run.home,
            *(name for name, other in run.places.items() if other is not home and self._is_due(name)),
        ]:
            sessions = self.start(place := run.places[name], reports_work=scans.can_scan(Path(name)))
            run.sessions = sessions if place is home else list(dict.fromkeys([*run.sessions, *sessions]))
            run.place_sessions[name] = sessions[0]
            place["files"], run.cue = [], ""
            run.save()

    def _is_due(self, name: str) -> bool:
        """Whether a repository that the run has left has files to send, or a scan that needs its session."""
        return bool(self._run.places[name]["files"]) or name in self._run.unscanned.values()

    def request_scans(self) -> None:
        """Have the work of each changed checkout reported. One whose session has not started yet is left for later."""
        run = self._run
        for root, name in list(run.unscanned.items()):
            if session := run.place_sessions.get(name):
                scans.request(root, session)
                run.scanning = list(dict.fromkeys([*run.scanning, root]))
                del run.unscanned[root]
                run.save()

    def note_change(self, repo: Repo) -> None:
        if scans.can_scan(repo.common_dir):
            self._run.unscanned[str(repo.root)] = str(repo.common_dir)

    @property
    def lacks_session(self) -> bool:
        return any(name not in self._run.place_sessions for name in self._run.unscanned.values())

    def wait_for_scans(self) -> None:
        """One wait only, so that a repository which is slow to scan does not slow every hook."""
        roots, self._run.scanning = self._run.scanning, []
        if roots:
            self._run.save()
            scans.wait(roots, allowed_seconds() / 2)

    def start(self, place: TrackedRepo, *, may_add: bool = True, reports_work: bool = False) -> list[str]:
        """Call `startSession`: a heartbeat if the run has an open session in the repository, else a new session.

        Returns the run's session ids, that one first. Without `may_add`, no project is sent, so any session matches.
        """
        from mycelium.common.scrubbing import scrub

        run, project, branch = self._run, scrub(place["project"]), place["branch"]
        paths = [path for path in map(scrub, place["files"]) if path.strip()]
        given = {
            "task": scrub(f"Working in {project}" + (f" on {branch}" if branch else "")),
            "prompt": run.cue,
            "reportsWork": reports_work,
            "channel": "HOOKS",
            "client": self._call.client,
            "openTo": self._call.open_to,
            **({"runOf": run.run_of} if run.run_of else {"runId": self._call.run_id}),
            **({"project": project, "files": paths} if may_add else {}),
            **({"branch": scrub(branch)} if may_add and branch else {}),
        }
        try:
            started = self._api.mutate("startSession", "run { id }", **given)
        except ApiError as error:
            if run.run_of and not isinstance(error, Unavailable):  # The MCP tools may use another person's key.
                run.run_of = ""
                return self.start(place, may_add=may_add, reports_work=reports_work)
            raise
        return [session["id"] for session in started["run"]]


def _was_disconnected(name: str, place: TrackedRepo) -> bool:
    found = find(place["root"])
    return found is not None and str(found.common_dir) == name and not connected.has(found)
