"""The actions that bring an org from data format 1 to 2. Add new ones at the end of `ORG_ACTIONS`."""

import json
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from mycelium.common.ids import digest, new_id
from mycelium.common.project_keys import project_key, written_key
from mycelium.core import notification
from mycelium.core.inbox import Event
from mycelium.core.notification import NotificationKind
from mycelium.gate.receipts import NOT_KEPT
from mycelium.gate.targets import ids_in
from mycelium.graph import Graph, Read, Step, Transaction, Unscoped, memory_facets
from mycelium.org import repositories
from mycelium.org.repositories import Repository

SUMMARY = "one project for every address of a repository, an audience for its imports, and receipts without messages"

_IMPORTED = "MATCH (m:Memory) WHERE m.external_id IS NOT NULL AND m.project <> ''"
# Finds memories that may not be imports: `remember` sets a fingerprint, but an import gets one only when amended.
_PERHAPS_PERSONAL = Unscoped(
    "migration.2.perhaps_personal",
    f"{_IMPORTED} AND m.fingerprint IS NOT NULL\n"
    "RETURN m.id AS id, m.external_id AS external_id, m.external_digest AS digest",
)
_FOR_THE_ORG = f"{_IMPORTED} AND (m.fingerprint IS NULL OR m.id IN $amended)"
_PROJECTS = Unscoped(
    "migration.2.projects",
    f"""
    {_FOR_THE_ORG}
    RETURN m.project AS key, min(m.created_at) AS since,
           sum(CASE WHEN m.external_id STARTS WITH 'git:' OR m.external_id STARTS WITH 'note:' THEN 1 ELSE 0 END) AS own
    ORDER BY since, key
    """,
)
_HAS_REPOSITORIES = Unscoped("migration.2.has_repositories", "MATCH (r:Repository) RETURN r.id AS id LIMIT 1")
_ATTACH = Step(
    "migration.2.attach",
    f"""
    {_FOR_THE_ORG}
    WITH m.project AS key, collect(m) AS memories
    MATCH (r:Repository) WHERE r.project = key OR key IN r.aliases
    UNWIND memories AS memory
    CREATE (memory)-[:IMPORTED_FROM]->(r)
    """,
)


async def _add_repositories(graph: Graph) -> None:
    """Create a `Repository`, visible to the whole org, for each imported project. Old project keys become aliases."""
    if await graph.read(_HAS_REPOSITORIES):
        return
    amended = [row["id"] for row in await graph.read(_PERHAPS_PERSONAL) if row["digest"] == digest(row["external_id"])]
    spellings = defaultdict(list)
    for row in await graph.read(_PROJECTS, amended=amended):
        spellings[project_key(row["key"])].append(row)
    added = [
        Repository(
            id=new_id("repository"),
            created_at=rows[0]["since"],
            project=project,
            aliases=tuple(row["key"] for row in rows if row["key"] != project),
            chosen=any(row["own"] for row in rows),
        )
        for project, rows in spellings.items()
    ]
    if added:
        transaction = Transaction("add the repositories")
        transaction.do_each(repositories.SAVE, added)
        transaction.do(_ATTACH, amended=amended)
        await graph.commit(transaction)


def _rekey(label: str, property: str) -> Callable[[Graph], Awaitable[None]]:
    name, match = f"migration.2.{label.lower()}_keys", f"MATCH (n:{label}) WHERE n.{property}"
    stored = Unscoped(name, f"{match} IS NOT NULL RETURN DISTINCT n.{property} AS key")
    change = Step(f"{name}_change", f"{match} = $old SET n.{property} = $new")

    async def rekey(graph: Graph) -> None:
        for row in await graph.read(stored):
            if (key := project_key(row["key"])) != written_key(row["key"]):
                await graph.do(change, old=row["key"], new=key)

    return rekey


_PLACES = Read("migration.2.places", "MATCH (n:Component) RETURN n.id AS id, coalesce(n.repositories, []) AS keys")
_PLACE = Step("migration.2.place", "MATCH (c:Component) WHERE c.id = $component SET c.repositories = $keys")


async def _rekey_components(graph: Graph) -> None:
    for row in await graph.read(_PLACES):
        if (keys := list(dict.fromkeys(map(project_key, row["keys"])))) != row["keys"]:
            await graph.do(_PLACE, component=row["id"], keys=keys)


_PLACE_QUESTIONS = Step(
    "migration.2.question_places",
    """
    MATCH (s:Session)-[:ASKED]->(q:Question) WHERE s.person_id = q.person_id
    SET q.project_key = s.project_key WITH s, q SET q.session_component_ids = s.component_ids
    """,
)

# Format 1 still matched an amended memory by its earlier problem texts, and by the phrasings learned for them.
_MARK_OUTDATED_PHRASINGS = Step(
    "migration.2.outdated_phrasings",
    """
    MATCH (m:Memory)<-[:DESCRIBES]-(current) WHERE m.amended_at IS NOT NULL AND current.text = m.problem
    WITH DISTINCT m MATCH (m)-[:WAS]->(r:Revision) WHERE r.problem <> m.problem
    WITH DISTINCT m MATCH (m)<-[:DESCRIBES]-(p) WHERE p.text <> m.problem
    SET p.outdated = true
    """,
)

# Format 1 did not mark the links that `import notes` made, but they can be recognised by this generated reason.
_MARK_IMPORTED_LINKS = Step(
    "migration.2.imported_links",
    """
    MATCH (new:Memory)-[e:SUPERSEDES]->(old:Memory)
    WHERE new.external_id STARTS WITH 'note:' AND old.external_id STARTS WITH 'note:'
      AND e.reason = 'Superseded by ' + head(split(new.problem, '\\n'))
    SET e.imported = true
    """,
)

_REJECTED = Unscoped(
    "migration.2.rejected",
    """
    MATCH (r:Receipt) WHERE NOT r.accepted AND r.errors <> '[]' AND NOT r.errors CONTAINS $not_kept
    RETURN r.id AS id, r.errors AS errors LIMIT 1000
    """,
)
_REWORD_ERRORS = Step("migration.2.reword_errors", "MATCH (r:Receipt) WHERE r.id IN $ids SET r.errors = $errors[r.id]")


async def _drop_receipt_messages(graph: Graph) -> None:
    """Remove the error messages from stored receipts, since they can quote private or forgotten text."""
    while rows := await graph.read(_REJECTED, not_kept=NOT_KEPT):
        errors = {row["id"]: [each | {"message": NOT_KEPT} for each in json.loads(row["errors"])] for row in rows}
        await graph.do(_REWORD_ERRORS, ids=list(errors), errors={id: json.dumps(each) for id, each in errors.items()})


_NAME_RECOVERY_KEY = Step(
    "migration.2.recovery_key",
    """
    MATCH (k:Key) WHERE k.role = 'ADMIN' AND k.revoked_at IS NULL AND k.expires_at IS NULL
    WITH k ORDER BY k.created_at, k.id LIMIT 1
    MATCH (o:Org) WHERE o.recovery_key_id IS NULL
    SET o.recovery_key_id = k.id
    """,
)
_START_RECORDING_USE = Step(
    "migration.2.key_use", "MATCH (o:Org) SET o.key_use_known_since = coalesce(o.key_use_known_since, $now)"
)


async def _start_recording_key_use(graph: Graph) -> None:
    """Without this date, every older key would count as stale until its next use."""
    await graph.do(_START_RECORDING_USE, now=datetime.now(UTC))


_ORDER_RECEIPTS, _ORDER_OPERATORS_RECEIPTS = (
    Step(
        name,
        f"""
        MATCH (r:Receipt) SET r.position = r.created_at, r.access = false,
            r.tags = ['ordinary', CASE WHEN r.accepted THEN 'accepted' ELSE 'refused' END]
        WITH max(r.created_at) AS last MATCH (o:{root}) SET o.last_receipt = coalesce(last, 0)
        """,
    )
    for name, root in (("migration.2.order_receipts", "Org"), ("registry.migration.2.order_receipts", "Registry"))
)
_ACCESS_MUTATIONS = [
    *("createKey", "revokeKey", "createAgent", "changeOrg", "applyOrgSpec", "setPolicy"),
    *("startExport", "copyOrg", "createOrg", "finishRestore", "deleteOrg"),
]
_ROOM_MUTATIONS = ["createRoom", "addRoomMember", "removeRoomMember"]
_ACCEPTED = "MATCH (r:Receipt) WHERE r.accepted AND r.mutation IN $mutations"
_RESULTS = Unscoped("migration.2.results", f"{_ACCEPTED} RETURN r.id AS id, r.mutation AS mutation, r.result AS result")
_PRIVATE_ROOMS = Unscoped("migration.2.private_rooms", "MATCH (r:Room) WHERE r.scope = r.id RETURN r.id AS id")
_MARK_ACCESS = Step(
    "migration.2.mark_access",
    f"""
    {_ACCEPTED} AND $targets[r.id] IS NOT NULL
    SET r.access = true, r.tags = ['access', 'accepted'], r.targets = $targets[r.id], r.named = size($targets[r.id])
    """,
)


async def _mark_changes_of_access(graph: Graph) -> None:
    """Give format 1's changes of access the longer retention. Their only known targets are the ids in their results."""
    mutations, targets = [*_ACCESS_MUTATIONS, *_ROOM_MUTATIONS], {}
    private_rooms = {row["id"] for row in await graph.read(_PRIVATE_ROOMS)}
    for row in await graph.read(_RESULTS, mutations=mutations):
        ids = list(ids_in(json.loads(row["result"])))
        if row["mutation"] in _ACCESS_MUTATIONS or private_rooms.intersection(ids):
            targets[row["id"]] = ids
    if targets:
        await graph.do(_MARK_ACCESS, mutations=mutations, targets=targets)


_LIVING = "\n    MATCH (m:Memory) WHERE m.former_scope IS NULL WITH m"
_ADD_TRACK_RECORDS = Step("migration.2.track_records", _LIVING + memory_facets.SET_TRACK_RECORD)
_ADD_CODE_FACETS = Step("migration.2.code_facets", _LIVING + memory_facets.SET_CODE_FACETS)
# Compared as text, because an index may not find 0: that is engine fault 8.
_LEAVE_TIME_ZERO = Step(
    "migration.2.time_zero", "MATCH (m:Memory) WHERE toString(m.created_at) = '0' SET m.created_at = 1"
)
_MEMORY_PROJECTS = Unscoped(
    "migration.2.memory_projects", "MATCH (m:Memory) WHERE m.project <> '' RETURN DISTINCT m.project AS key"
)
_MARK_PROJECT = Step("migration.2.mark_project", "MATCH (m:Memory) WHERE m.project = $key SET m.project_mark = $mark")


async def _mark_projects(graph: Graph) -> None:
    for row in await graph.read(_MEMORY_PROJECTS):
        await graph.do(_MARK_PROJECT, key=row["key"], mark=memory_facets.project_mark(row["key"]))


_OPEN_NEGOTIATIONS = Unscoped(
    "migration.2.open_negotiations",
    "MATCH (n:Negotiation) WHERE n.deadline IS NOT NULL RETURN n.id AS id, n.seats AS seats, n.standing AS standing",
)
_SET_AWAITED = Step(
    "migration.2.awaited_people",
    "MATCH (n:Negotiation) SET n.awaited_person_ids = coalesce($awaited[n.id], [])",
)


async def _list_awaited_people(graph: Graph) -> None:
    awaited = {}
    for row in await graph.read(_OPEN_NEGOTIATIONS):
        names = json.loads(row["standing"])["awaiting"]
        awaited[row["id"]] = sorted({seat["person_id"] for seat in json.loads(row["seats"]) if seat["name"] in names})
    await graph.do(_SET_AWAITED, awaited=awaited)


_PLANS = Unscoped(
    "migration.2.plans",
    """
    MATCH (p:Plan)
    RETURN p.id AS id, p.parties AS parties, [(p)-[:HAS_TASK]->(t:Task) | t {.done, .claimant_id}] AS tasks
    """,
)
_SET_PLAN_FILTERS = Step("migration.2.plan_filters", "MATCH (p:Plan) SET p += $plans[p.id]")


async def _add_plan_filters(graph: Graph) -> None:
    plans = {}
    for row in await graph.read(_PLANS):
        people = {*json.loads(row["parties"]), *(task["claimant_id"] for task in row["tasks"] if task["claimant_id"])}
        is_open = any(not task["done"] for task in row["tasks"])
        plans[row["id"]] = {"person_ids": sorted(people), "has_open_tasks": is_open}
    await graph.do(_SET_PLAN_FILTERS, plans=plans)


# Format 1 let a private room's last member leave. They had seen all of it, so having it back shows them nothing new.
_RETURN_DESERTED_ROOMS = Step(
    "migration.2.deserted_rooms",
    """
    MATCH (r:Room) WHERE r.scope = r.id AND indegree(r, 'IN_ROOM') = 0
    MATCH (a:Activity) WHERE a.kind = 'MEMBER_LEFT' AND a.room_id = r.id
    WITH r, a ORDER BY a.number
    WITH r, last(collect(a)) AS left
    MATCH (p:Person) WHERE p.id = left.person_id
    CREATE (p)-[:IN_ROOM {since: left.created_at}]->(r)
    WITH p, collect(r.id) AS rooms
    SET p.room_ids = coalesce(p.room_ids, []) + rooms
    """,
)

_OWED = Unscoped(
    "migration.2.owed_events",
    """
    MATCH (p:Person)-[:AWAITED_BY]->(e:WaitingEvent) RETURN p.id AS person, properties(e) AS event, false AS handled
    UNION ALL
    MATCH (s:Session)-[:RECEIVED]->(e:Event) WHERE e.awaits IS NOT NULL
    RETURN s.person_id AS person, properties(e) AS event, e.number <= s.acknowledged AS handled
    """,
)


async def _add_notifications(graph: Graph) -> None:
    """Give each person a notification of what still waits for them, or is pending in a session of theirs."""
    until, added = datetime.now(UTC) + timedelta(days=30), {}
    for row in await graph.read(_OWED):
        made = notification.of_event(row["person"], Event(**row["event"]), until)
        if not (row["handled"] and made.group in (NotificationKind.NOTICE, NotificationKind.UPDATE)):
            added[made.id] = made
    if added:
        await graph.do(notification.ADD, rows=list(added.values()))


_ORDER_ACTIVITY = Step(
    "migration.2.order_activity",
    """
    MATCH (a:Activity) SET a.position = a.created_at
    WITH max(a.created_at) AS last MATCH (o:Org) SET o.last_activity_position = coalesce(last, 0)
    """,
)
_LIST_AFFECTED_COMPONENTS = Step(
    "migration.2.affected_components",
    "MATCH (n:Notice)-[:AFFECTS]->(c:Component) WITH n, collect(c.id) AS ids SET n.affected_ids = ids",
)
_FORGET_VECTOR_INDEX = Step(
    "migration.2.vector_index", "MATCH (o:Org) SET o.dead_vectors = null WITH o SET o.reindexing_since = null"
)

_MARK_UNANSWERED = Step(
    "migration.2.unanswered_messages",
    """
    MATCH (n:Message) WHERE n.text CONTAINS '?' OR n.text CONTAINS '？'
    OPTIONAL MATCH (n)<-[:REPLIES_TO]-(reply:Message) WHERE reply.person_id <> n.person_id
    WITH n, count(reply) AS replies WHERE replies = 0
    SET n.unanswered_in = n.room_id
    """,  # noqa: RUF001
)
_MARK_DECISIONS = Step(
    "migration.2.decisions",
    "MATCH (n:Note) WHERE n.key STARTS WITH 'decisions/' AND n.memory_id IS NOT NULL SET n.decided_in = n.room_id",
)
_ADD_HARDNESS = Step(
    "migration.2.hardness",
    "\n    MATCH (m:Memory) WHERE m.effort_minutes > 0 OR m.attempts > 0" + memory_facets.SET_HARDNESS,
)

REGISTRY_ACTIONS: list[Step | Callable[[Graph], Awaitable[None]]] = [_ORDER_OPERATORS_RECEIPTS, _mark_changes_of_access]

ORG_ACTIONS: list[Step | Callable[[Graph], Awaitable[None]]] = [
    _add_repositories,
    _rekey("Memory", "project"),
    _rekey("Session", "project_key"),
    _rekey("Lease", "project_key"),
    _rekey_components,
    Step("migration.2.question_projects", "MATCH (q:Question) WHERE q.project_key IS NULL SET q.project_key = ''"),
    _PLACE_QUESTIONS,
    _MARK_OUTDATED_PHRASINGS,
    _drop_receipt_messages,
    _MARK_IMPORTED_LINKS,
    _NAME_RECOVERY_KEY,
    _ORDER_RECEIPTS,
    _mark_changes_of_access,
    _start_recording_key_use,
    _ADD_TRACK_RECORDS,
    _ADD_CODE_FACETS,
    _LEAVE_TIME_ZERO,
    _mark_projects,
    _list_awaited_people,
    _add_plan_filters,
    _RETURN_DESERTED_ROOMS,
    _add_notifications,
    _ORDER_ACTIVITY,
    _LIST_AFFECTED_COMPONENTS,
    _MARK_UNANSWERED,
    _MARK_DECISIONS,
    _ADD_HARDNESS,
    _FORGET_VECTOR_INDEX,
]
