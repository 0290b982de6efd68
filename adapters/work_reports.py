"""Compares a checkout's work with everyone else's, and reports it as a session's."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from mycelium.adapters.errors import Refused
from mycelium.adapters.local import merges
from mycelium.adapters.local.checkout import Checkout

Request = Callable[[str, Mapping[str, Any]], Any]
"""Sends a GraphQL document with its variables, and returns the data."""

_COMPARE = f"""
query Compare($work: WorkInput!, $session: ID, $nearby: Boolean!) {{
  compareWork(work: $work, sessionId: $session, withNearby: $nearby) {{
    isHidden
    storedFiles {{ {merges.FIELDS} }}
    encounters {{
      kind path sessionId branch summary person {{ name }} pullRequest {{ number url }} finding {{ symbol }}
      file {{ {merges.FIELDS} }}
    }}
  }}
}}
"""
_WRITE = (
    "mutation Write($input: {input}!) {{ written: {name}(input: $input) {{ receipt {{ errors {{ message }} }} }} }}"
)


def compare(
    request: Request, checkout: Checkout, work: Mapping[str, Any], session_id: str | None, *, with_nearby: bool
) -> dict[str, Any]:
    """The API's `WorkComparison`, without what this clone finds to be merged. A session also tells the server so."""
    found: dict[str, Any] = request(_COMPARE, {"work": work, "session": session_id, "nearby": with_nearby})[
        "compareWork"
    ]
    with_files = [(each, each.pop("file")) for each in found["encounters"]]
    merged = merged_ids(checkout, [*(file for _, file in with_files if file), *found.pop("storedFiles")])
    if merged and session_id:
        _write(request, "reportMerged", fileIds=merged)
    encounters = [each for each, file in with_files if not file or file["id"] not in merged]
    return found | {"encounters": encounters}


def merged_ids(checkout: Checkout, files: Iterable[Mapping[str, Any]]) -> list[str]:
    distinct = {file["id"]: file for file in files}
    return [id for id, file in distinct.items() if merges.has_been_merged(checkout, file)]


def report(request: Request, work: Mapping[str, Any], session_id: str, *, checked_out: bool = True) -> None:
    _write(request, "reportWork", sessionId=session_id, work=work, checkedOut=checked_out)


def _write(request: Request, name: str, **given: object) -> None:
    document = _WRITE.format(name=name, input=f"{name[0].upper()}{name[1:]}Input")
    if errors := request(document, {"input": given})["written"]["receipt"]["errors"]:
        raise Refused(" ".join(error["message"] for error in errors))
