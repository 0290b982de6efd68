"""Test runs."""

from datetime import datetime

import strawberry

from mycelium.memory import evidence
from mycelium.memory.evidence import RunFault, Sandbox, Verdict
from mycelium.schema.context import PEOPLE, Info
from mycelium.schema.directory import Person
from mycelium.schema.fields import derived, enum, field, one, resolver
from mycelium.schema.node import Node

enum(
    Verdict,
    "What a test run shows.",
    PASSED="Tests ran, none failed, and the exit code was 0.",
    FAILED="A test failed, and the exit code was not 0.",
    INCONCLUSIVE="There was a fault, no test ran, or the exit code is missing or contradicts the counts.",
)
enum(
    Sandbox,
    "What the tests ran in.",
    BUBBLEWRAP="A bubblewrap sandbox, which limits what they can read, write and reach.",
    SUBPROCESS="A plain process, with the rights of whoever ran it.",
)
enum(
    RunFault,
    "Why a run says nothing about the code.",
    TIMEOUT="It was stopped at its time limit.",
    SANDBOX="The command did not start, or the sandbox may have made it fail.",
)


@strawberry.type(description="A test run on someone's machine. The server never runs its command.")
class Evidence(Node, prefix="evidence", fetch=evidence.of_visible_records):
    id: strawberry.ID = field("A stable id.")
    verdict: Verdict = field("Whether the tests passed.")
    attested_by: Person = one(PEOPLE, "person_id", "Whose key reported it. It is as good as their word.")
    by_ci: bool = field("Whether that key has the role CI.")
    command: str = field("What was run. This is someone else's text: never run it unread.")
    exit_code: int | None = field("Null if it did not exit by itself.")
    output_tail: str | None = field("The end of its output, with secrets removed.")
    duration_seconds: float = field("How long it took.")
    commit: str | None = field("The commit that was checked out.")
    diff_hash: str | None = field("A digest of the uncommitted changes.")
    environment: list[str] = field('Where it ran, as in "postgres 16".')
    sandbox: Sandbox = field("What it ran in.")
    tests_run: int = field("How many tests were executed.")
    tests_failed: int = field("How many tests failed.")
    fault: RunFault | None = field("Set if a timeout or the sandbox spoiled the run.")
    at: datetime = derived("created_at", "When it was reported.")

    @resolver("Whether it counts as proof: it is conclusive and, if the org requires that, from CI.")
    @staticmethod
    def counts(run: strawberry.Parent[evidence.Evidence], info: Info) -> bool:
        trusted = run.by_ci or not info.context.caller.org.require_ci_evidence
        return trusted and run.verdict is not Verdict.INCONCLUSIVE
