"""Evidence: the record of a test run on someone's machine. The server runs nothing, and only derives a verdict."""

from collections.abc import Sequence
from enum import StrEnum

from mycelium.common.errors import InputError
from mycelium.common.ids import new_id
from mycelium.core.caller import Caller, Role
from mycelium.gate import Change, Command, Raw, optional, required
from mycelium.gate.fields import Count, Identifier, LongRemark, ShortText
from mycelium.graph import Read, Record

_BY_ID = Read("evidence.by_id", "MATCH (e:Evidence) WHERE e.id IN $ids RETURN properties(e) AS node")
_OF_VISIBLE_RECORDS = Read(
    "evidence.of_visible_records",
    """
    MATCH (e:Evidence) WHERE e.id IN $ids WITH e
    MATCH (e)<-[:SHOWN_BY]-(a:Attempt) RETURN properties(e) AS node
    UNION
    MATCH (f:Evidence) WHERE f.id IN $ids WITH f
    MATCH (f)<-[:SHOWN_BY]-(:Outcome)-[:OF]->(m:Memory) RETURN properties(f) AS node
    """,
)


class Verdict(StrEnum):
    PASSED = "PASSED"
    FAILED = "FAILED"
    INCONCLUSIVE = "INCONCLUSIVE"


class Sandbox(StrEnum):
    BUBBLEWRAP = "BUBBLEWRAP"
    SUBPROCESS = "SUBPROCESS"


class RunFault(StrEnum):
    TIMEOUT = "TIMEOUT"
    SANDBOX = "SANDBOX"


class EvidenceInput(Command):
    """A test run, as `mycelium verify` records it."""

    command: ShortText = required("What was run.")
    exit_code: int | None = optional("Leave it out if the command did not exit by itself.")
    output_tail: LongRemark = optional("The end of its output.")
    duration_seconds: float = required("How long it took.", ge=0, allow_inf_nan=False)
    commit: Identifier | None = optional("The commit that was checked out.")
    diff_hash: Identifier | None = optional("A digest of the uncommitted changes.")
    sandbox: Sandbox = required("What it ran in.")
    tests_run: Count = required("How many tests its output or report shows as executed.")
    tests_failed: Count = required("How many of those tests failed.")
    fault: RunFault | None = optional("Set if a timeout or the sandbox spoiled the run.")

    @property
    def verdict(self) -> Verdict:
        return _verdict(self.model_dump())


def _verdict(run: Raw) -> Verdict:
    """The exit code and the test counts must agree, or running `true` would verify any fix and `false` refute it."""
    if run.get("fault") or run.get("exit_code") is None or run["tests_run"] <= 0:
        return Verdict.INCONCLUSIVE
    if run["exit_code"] == 0:
        return Verdict.INCONCLUSIVE if run["tests_failed"] else Verdict.PASSED
    return Verdict.FAILED if run["tests_failed"] else Verdict.INCONCLUSIVE


def verdict_mismatch(raw: Raw) -> list[InputError]:
    """An error if a command's `worked` contradicts the verdict of its `evidence`."""
    opposite = Verdict.FAILED if raw["worked"] else Verdict.PASSED
    if "evidence" in raw and _verdict(raw["evidence"]) is opposite:
        return [InputError.at("worked", message=f"The evidence says {opposite}, which contradicts `worked`.")]
    return []


class Evidence(Record):
    scope: str
    person_id: str
    by_ci: bool
    verdict: Verdict
    command: str
    exit_code: int | None = None
    output_tail: str | None = None
    duration_seconds: float
    commit: str | None = None
    diff_hash: str | None = None
    sandbox: Sandbox
    tests_run: int
    tests_failed: int
    fault: RunFault | None = None
    environment: tuple[str, ...]


def new_evidence(change: Change, run: EvidenceInput, scope: str, environment: Sequence[str]) -> Evidence:
    return Evidence(
        id=new_id("evidence"),
        created_at=change.now,
        scope=scope,
        person_id=change.caller.person.id,
        by_ci=change.caller.role is Role.CI,
        verdict=run.verdict,
        environment=tuple(environment),
        **run.model_dump(),
    )


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Evidence]:
    return await caller.by_id(Evidence, _BY_ID, ids)


async def of_visible_records(caller: Caller, ids: Sequence[str]) -> dict[str, Evidence]:
    """Like `by_id`, for ids from anywhere. A run keeps its session's scope when its memory moves to another team."""
    return await caller.by_id(Evidence, _OF_VISIBLE_RECORDS, ids)
