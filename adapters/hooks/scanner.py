"""Reports one checkout's work for the sessions that asked, then exits. Hooks start it, as a scan is too slow for them.

Requests that arrive during a scan are served by one more, so a burst of edits costs two scans.
"""

import json
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any

from mycelium.adapters import left_branches, work_reports
from mycelium.adapters.hooks import journal, scans
from mycelium.adapters.hooks.api import Api, ApiError, Unavailable
from mycelium.adapters.hooks.watchdog import Watchdog
from mycelium.adapters.local import connected, folders, login, repo
from mycelium.adapters.local.checkout import Checkout
from mycelium.adapters.local.work_description import Description

_SECONDS = 60
_RESEND_SECONDS = 3600
"""An unchanged work is reported again this often, which keeps it from going idle."""


def main(root: str) -> None:
    watchdog = Watchdog()
    while scans.requests(root, scans.WANTED):
        watchdog.set_timeout(2 * _SECONDS)
        with scans.lock(root, wait=True):
            watchdog.set_timeout(_SECONDS)
            for path in scans.requests(root, scans.WANTED):
                path.replace(path.with_suffix(f".{scans.TAKEN}"))
            taken = scans.requests(root, scans.TAKEN)
            try:
                _scan(root, [path.suffixes[0][1:] for path in taken], watchdog)
            except Exception as error:
                journal.record_scan_failure(repo.find(root), f"{type(error).__name__}: {error}")
            finally:
                for path in taken:
                    path.unlink()


def _scan(root: str, session_ids: Sequence[str], watchdog: Watchdog) -> None:
    here, account = repo.find(root), login.load()
    if not (session_ids and here and account and connected.has(here)):
        return
    checkout, api = Checkout(here), Api(account, watchdog)
    if checkout.unfinished_tip:
        return  # The command that ends the rebase or merge asks again.

    def request(document: str, variables: Any) -> Any:
        return api.call(document, **variables)

    left_branches.report(request, checkout)
    work = Description(checkout).as_input(here.branch)
    scans.note_work(root, found=bool(work["files"]))
    digest = sha256(json.dumps([work, checkout.id, checkout.default_tip]).encode()).hexdigest()
    state_file = folders.runs_dir() / f"{scans.prefix(root)}.sent"
    sent: dict[str, Any] = {}
    with suppress(OSError, ValueError):
        sent = json.loads(state_file.read_bytes())
    sent = {id: each for id, each in sent.items() if each[0] == digest and time.time() - each[1] < _RESEND_SECONDS}
    for session_id in (id for id in session_ids if id not in sent):
        try:
            found = work_reports.compare(request, checkout, work, session_id, with_nearby=False)
            work_reports.report(request, work, session_id)
        except ApiError as error:
            if isinstance(error, Unavailable) or session_id == session_ids[-1]:
                raise
            continue  # Another person's session, in a checkout that two logins share.
        left_branches.note(checkout, session_id, is_hidden=found["isHidden"])
        sent[session_id] = [digest, time.time()]
        folders.write_private(state_file, json.dumps(sent))


if __name__ == "__main__":
    main(sys.argv[1])
