"""A check's result for a log, an annotation or a comment. Whoever can read the repository can read those.

So a finding has only its kind, its path and a link, and any text that was imported from the same repository.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import Any
from urllib.parse import quote

import httpx

from mycelium.adapters import ci_logs
from mycelium.adapters.client import Check, Client, CodeWarning
from mycelium.common.project_keys import project_key
from mycelium.common.scrubbing import scrub_query

_MEANINGS = {
    "UNDOES_FIX": "undoes a fix",
    "REPEATS_FAILED": "repeats a change that was reverted, was rejected or has failed",
    "CONFLICT": "conflicts with other work in flight",
    "BREAKS": "breaks other work in flight, or is broken by it",
}
_ORIGIN = """
query Origin($id: ID!, $externalId: String!) {
  memory(id: $id) { project version problem source { kind url quotesOutsider } }
  imported(externalIds: [$externalId]) { memory { id } }
}
"""
_MOST_TEXT = 500


@dataclass(frozen=True)
class Finding:
    kind: str
    path: str
    link: str
    text: str = ""

    @property
    def meaning(self) -> str:
        return _MEANINGS.get(self.kind, "needs a look")

    def as_line(self) -> str:
        """For a log. It starts with the kind, because a runner takes a line that starts with `::` for a command."""
        words = f"{self.kind}: {one_line(self.path)} {self.meaning}.", self.text, self.link
        return ci_logs.inert(" ".join(filter(None, words)))

    def as_annotation(self) -> str:
        return ci_logs.annotation(self.as_line(), file=self.path, title=f"Mycelium: {self.kind}")


def one_line(text: str) -> str:
    """Replace line breaks, and what could move the cursor or reverse the text."""
    return "".join(each if each.isprintable() else " " for each in text)


async def of(client: Client, project: str, verdict: Check, encounters: Sequence[Mapping[str, Any]]) -> list[Finding]:
    """What needs someone's attention. Work that is only nearby does not."""
    console = f"{httpx.URL(client.url).copy_with(username=None, password=None)}/#"
    found = [
        Finding(each.kind, each.path, _link(console, each), await _imported_text(client, project, each))
        for each in verdict.warnings
    ]
    found += [
        Finding(each["kind"], each["path"], _escaped((each["pullRequest"] or {}).get("url") or f"{console}/live"))
        for each in sorted((each for each in encounters if each["kind"] != "NEARBY"), key=lambda each: each["path"])
    ]
    return list(dict.fromkeys(found))


def as_json(verdict: Check, encounters: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    def warning(each: CodeWarning) -> dict[str, Any]:
        return {
            "id": each.subject_id,
            "kind": each.kind,
            "path": each.path,
            "memory": each.memory and {"id": each.memory.id},
        }

    return {
        "warnings": [warning(each) for each in verdict.warnings],
        "overridden": [{"warning": warning(each.warning)} for each in verdict.overridden],
        "collisions": [{name: each[name] for name in ("kind", "path", "sessionId")} for each in encounters],
    }


def _link(console: str, warning: CodeWarning) -> str:
    """An attempt has no page of its own."""
    return _escaped(f"{console}/memories/{warning.memory.id}" if warning.memory else f"{console}/")


def _escaped(url: str) -> str:
    return quote(url, safe=":/?#&=%[]")


async def _imported_text(client: Client, project: str, warning: CodeWarning) -> str:
    """The memory's words, if an import took them from this repository and nobody has amended them since."""
    if not (warning.memory and warning.memory.external_id):
        return ""
    found = await client.execute(_ORIGIN, {"id": warning.subject_id, "externalId": warning.memory.external_id})
    memory, is_import = found["memory"], {"memory": {"id": warning.subject_id}} in found["imported"]
    if not (is_import and memory and memory["source"] and memory["version"] == 1):
        return ""
    is_ours = memory["source"]["kind"] == "COMMIT" or project_key(memory["source"]["url"] or "").startswith(
        f"{project}/"
    )
    if not is_ours or project_key(memory["project"] or "") != project:
        return ""
    # Not the warning's `reason`, which may be a note that a colleague added when it failed for them.
    title, _, rest = scrub_query(memory["problem"]).strip().partition("\n")
    if memory["source"]["quotesOutsider"]:  # Agents read comments and logs, and would take these words for the job's.
        rest = ""
    return shorten(one_line(f"{title} | {rest}" if rest else title), _MOST_TEXT, placeholder="…")
