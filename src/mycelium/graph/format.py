"""The data format: its version and its indexes.

There are no unique constraints, because some strings crash FalkorDB's. Writes to a graph are serialised, so a guard
enforces uniqueness just as well.
"""

import asyncio

from mycelium.graph.cypher import Step, Unscoped
from mycelium.graph.database import Graph
from mycelium.graph.labels import RELATIONSHIPS

FORMAT = 2
"""The version of the stored data: labels, properties and the tokeniser's output. Raising it needs a migration."""

# Never look up 0 or false in an index: that is engine fault 8.
# Never index user text, only ids, digests, search terms, states and numbers: `common/ids.py` says why.
_RANGE_INDEXES = {
    "Person": ["id", "rooms_version"],
    "Team": ["id"],
    "Component": ["id"],
    "OrgChange": ["id"],
    "Key": ["id", "secret_digest", "follows_id", "parent_id"],
    "Identity": ["id", "person_id", "account_digest", "nonce", "check_at"],
    "LoginRequest": ["id", "code_digest", "secret_digest", "expires_at"],
    "Secret": ["name"],
    "SignIn": ["id", "secret_digest", "cookie_digest", "expires_at"],
    "Receipt": [
        "id",
        "repeat_digest",
        "created_at",
        "position",
        "person_id",
        "key_id",
        "mutation",
        "targets",
        "tags",
    ],
    "ReceiptPart": ["targets"],
    "Event": ["id", "awaits", "stored_at"],
    "WaitingEvent": ["awaits", "expires_at"],
    "Notification": ["id", "waits_for", "awaits", "subject_id", "expires_at"],
    "Activity": ["id", "number", "position", "created_at", "kind", "person_id", "room_id", "subject_id"],
    "Wording": ["created_at"],
    "Lease": ["id", "expires_at"],
    "Handoff": ["id", "created_at", "state", "person_id", "to_id"],
    "Memory": [
        *("id", "fingerprint", "external_digest", "team_id", "created_at", "kind", "author_id", "component_ids"),
        *("track_record", "project_mark", "code_marks", "code_state", "hardness"),
    ],
    "Anchor": ["id", "owner_id", "path_key", "project_digest", "owner_created_at"],
    "ErrorHash": ["digest"],
    "FixDraft": ["id", "scope", "expires_at"],
    "Override": ["id", "subject_id", "expires_at"],
    "GivenWarning": ["id", "created_at", "person_id", "subject_id", "path_key", "project_digest"],
    "Repository": ["id"],
    "SourceState": ["digest"],
    "Lesson": ["id"],
    "Revision": ["id"],
    "Outcome": ["id", "created_at"],
    "Evidence": ["id"],
    "Attempt": ["id", "fingerprint", "result", "created_at", "category_digest", "component_ids"],
    "Flag": ["id"],
    "Phrasing": ["number"],
    "ScopedPhrasing": ["number"],
    "PhrasingRemoval": ["number"],
    "Term": ["word", "version", "unused"],
    "Session": ["id", "created_at", "state", "run_digest", "person_id", "simulated"],
    "File": ["digest"],
    "Overlap": ["id", "created_at"],
    "Work": ["id", "checkout", "active_at", "repository_id"],
    "WorkFile": ["id", "marks"],
    "Collision": ["id", "work_ids", "open", "ended_at"],
    "Question": ["id", "created_at", "state", "words", "component_ids", "asker_ids", "awaited_ids"],
    "Answer": ["id"],
    "Notice": ["id", "created_at", "expires_at", "person_id", "severity", "affected_ids"],
    "Room": ["id", "name_digest"],
    "Note": ["id", "key_digest", "decided_in", "updated_at"],
    "Message": ["id", "created_at", "room_id", "unanswered_in"],
    "Task": ["id"],
    "Negotiation": ["id", "created_at", "deadline", "awaited_person_ids", "room_id"],
    "Plan": ["id", "created_at", "stands_until", "room_id", "person_ids", "component_ids", "has_open_tasks"],
    "SlackMessage": ["id", "expires_at"],
}

# Creates every relationship type up front: a query plan cached before a type existed never finds edges of that type.
_DECLARE = Step(
    "format.declare_relationships",
    "CREATE (n)\n" + "".join(f"CREATE (n)-[:{name}]->(n)\n" for name in RELATIONSHIPS) + "DETACH DELETE n",
)

_INDEXES = [
    *(
        Step(f"index.{label}", f"CREATE INDEX FOR (n:{label}) ON ({', '.join(f'n.{p}' for p in properties)})")
        for label, properties in _RANGE_INDEXES.items()
    ),
    *(
        Step(
            f"index.{label}.terms",
            f"CALL db.idx.fulltext.createNodeIndex({{label: '{label}', stopwords: []}}, "
            "{field: 'terms', nostem: true})",
        )
        for label in ("Phrasing", "ScopedPhrasing")
    ),
]

_INDEX_STATES = Unscoped("index.states", "CALL db.indexes() YIELD label, types, status RETURN label, types, status")


async def prepare(graph: Graph) -> None:
    """Declare the relationship types and build every index, on a new, restored or migrated graph."""
    await graph.alter_schema(_DECLARE)
    for index in _INDEXES:
        await graph.alter_schema(index)
    await wait_for_indexes(graph)
    await graph.database.rewrite_log(graph)


async def drop_indexes(graph: Graph) -> None:
    await wait_for_indexes(graph)
    for row in await graph.read(_INDEX_STATES):
        for property, kinds in row["types"].items():
            for kind in kinds:
                await graph.drop_index(kind, row["label"], property)
                await wait_for_indexes(graph)


async def wait_for_indexes(graph: Graph) -> None:
    while True:
        if all(row["status"] == "OPERATIONAL" for row in await graph.read(_INDEX_STATES)):
            return
        await asyncio.sleep(0.02)
