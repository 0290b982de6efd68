"""A local log, for `mycelium why`, of what hooks injected or held back and why, and of each run's last hook failure."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from mycelium.adapters.hooks import run_state
from mycelium.adapters.hooks.clients import HookCall
from mycelium.adapters.hooks.context import Context
from mycelium.adapters.local import folders
from mycelium.adapters.local.repo import Repo

Entry = dict[str, Any]

_FIELDS = {"at", "clone", "client", "event", "run", "reasons", "text"}


def record(call: HookCall, repo: Repo | None, context: Context) -> None:
    path = folders.runs_dir() / f"{run_state.file_name(call.run_id)}.jsonl"
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "w") as file:
        file.write(_line(call, repo, context.text, context.reasons, context.held_back))


def record_failure(call: HookCall, repo: Repo | None, reason: str) -> None:
    from mycelium.common.scrubbing import scrub

    with suppress(OSError):
        path = folders.runs_dir() / f"{run_state.file_name(call.run_id)}.trouble.jsonl"
        folders.write_private(path, _line(call, repo, "", [scrub(reason)[:500]]))


def record_scan_failure(repo: Repo | None, reason: str) -> None:
    record_failure(HookCall({"session_id": "scanner", "hook_event_name": "Scan"}), repo, reason)


def entries(repo: Repo | None) -> list[Entry]:
    """The entries of one clone, or of all, oldest first. An entry with reasons and no text records a failure."""
    found = [entry for entry in _read() if repo is None or entry["clone"] == str(repo.common_dir)]
    return sorted(found, key=lambda entry: entry["at"])


def _line(call: HookCall, repo: Repo | None, text: str, reasons: Sequence[str], held_back: Sequence[str] = ()) -> str:
    clone = str(repo.common_dir) if repo else ""
    where = {"clone": clone, "client": call.client, "event": call.event, "run": call.run_id}
    return json.dumps({"at": time.time(), **where, "reasons": reasons, "text": text, "heldBack": held_back}) + "\n"


def _read() -> Iterator[Entry]:
    for path in folders.runs_dir().glob("*.jsonl"):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):  # The line is incomplete if a hook was killed while writing it.
                if isinstance(entry := json.loads(line), dict) and entry.keys() >= _FIELDS:
                    yield entry
