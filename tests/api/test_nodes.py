"""`node` and `nodes`, asked for every type by everyone. The types come from the schema."""

import httpx
import pytest
from graphql import is_object_type

from mycelium.common import limits
from mycelium.resolvers.root import schema
from tests.support.company import imported, run, start
from tests.support.world import ANCHORS, FOOTPRINT, RUN, WORK, World

SCHEMA = schema._schema
NODES = {kind.name for kind in SCHEMA.get_possible_types(SCHEMA.get_type("Node"))}
EVENTS = {kind.name for kind in SCHEMA.get_possible_types(SCHEMA.get_type("InboxEvent"))}

DERIVED = {"Suggestion"}
"""Types that have an id but are worked out anew for each response, so that there is nothing to look up."""

# Who sees a type, where that does not follow from the visibility of what it belongs to.
NEVER_HIDDEN = {"Org", "OrgChange", "Team", "Person", "Component", "Notice"}
OWNER_ONLY = {"Draft", *EVENTS}
OWNER_AND_ADMINS = {"Key", "Receipt", "Flag"}
NEVER_HIDDEN_FROM_ADMINS = {"Repository"}

LOOK_UP = "query ($ids: [ID!]!) { nodes(ids: $ids) { __typename id } }"


def objects_in(data):
    """The id and type of every object in a response."""
    if isinstance(data, dict) and "id" in data:
        yield data["id"], data["__typename"]
    for below in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from objects_in(below)


def one_of_each(world, visibility):
    """Have ana make an object of every type, all with this visibility. Returns the ids and types in the replies."""
    seen, audience = set(), {"visibility": visibility} | ({"team": "core"} if visibility == "TEAM" else {})

    def write(mutation, /, **input):
        seen.update(objects_in(payload := world.write(mutation, **input)))
        return payload

    def read(query, selected="{ __typename id }"):
        seen.update(objects_in(world.post(world.key, f"{{ {query.replace('...', selected)} }}").json()["data"]))

    me, peer = (write("startSession", task=task, components=["auth"], **audience)["session"]["id"] for task in "xy")
    lessons = [{"kind": "TIP", "text": "Wait."}]
    memory = write("remember", sessionId=me, problem="Slow", solution="Cache.", lessons=lessons)["memory"]["id"]
    write("reportOutcome", memoryId=memory, worked=True, evidence=RUN)
    failed = {"task": "Slow", "approach": "Wait.", "worked": False}
    write("recordAttempt", sessionId=me, **failed, evidence=RUN)
    attempt = write("recordAttempt", sessionId=me, **failed, anchors=FOOTPRINT)["attempt"]["id"]
    write("recordWarnings", sessionId=me, subjectIds=[attempt], footprint=FOOTPRINT)
    write("flagMemory", memoryId=memory, reason="Stale")
    write("saveDraft", sessionId=me, command="make test", error="Slow", anchors=ANCHORS)
    write("registerRepository", project="example.com/other", **audience)
    question = write("ask", sessionId=peer, text="Why?", components=["auth"], skipMemory=True)["question"]["id"]
    write("answer", sessionId=me, questionId=question, text="So.")
    write("announce", sessionId=me, component="auth", text="Tokens change")
    for session in (me, peer):
        write("claimFiles", sessionId=session, patterns=["b.py"])
        block = {"firstLine": 1, "lastLine": 1, "gaps": "0123456789ab", "digest": session}
        files = [{"path": "a.py", "blocks": [block], "content": session}]
        write("reportWork", sessionId=session, work=WORK | {"checkout": session, "branch": session, "files": files})
    write("createRoom", name="den", **audience)
    write("writeNote", room="den", key="status", text="Fine", expectedVersion=0)
    issues = [{"name": "order", "options": ["x", "y"]}]
    opened = write("openNegotiation", sessionId=me, room="den", topic="Order", participants=[me, peer], issues=issues)
    wishes = [{"issue": "order", "values": [{"option": "x", "value": 1}, {"option": "y", "value": 0}]}]
    seats = [{"sessionId": session, "negotiationId": opened["negotiation"]["id"]} for session in (me, peer)]
    *_, table = [write("statePreferences", **seat, issues=wishes)["negotiation"] for seat in seats]
    for seat in seats:
        write("respond", **seat, proposalId=table["proposal"]["id"], decision="ACCEPT")
    write("handOff", sessionId=peer, progress="Half", toPerson="ana")
    write("postMessage", room="den", text="Hello")
    read('room(name: "den") { plan { __typename id tasks ... } } activity(first: 1) { nodes ... }')
    read(f'inbox(sessionId: "{me}") {{ nodes ... }} collisions {{ nodes ... }} keys(first: 1) {{ nodes ... }}')
    read("org { __typename id history { nodes ... } } notifications { nodes ... } warnings { nodes ... }")
    seen.update(objects_in(world.send("check", {"footprint": FOOTPRINT}).json()["data"]))
    return seen


@pytest.fixture(scope="module", params=["TEAM", "ORG"])
def world(server, request):
    with httpx.Client(base_url=server.url, timeout=60) as http:
        world = World(http)
        for session in (world.me, world.peer):  # They are visible to the org.
            world.write("endSession", sessionId=session)
        world.write("changeOrg", people=[{"name": "ben", "add": True}])
        roles = {"MEMBER": "ben", "CI": "ben", "VIEWER": "ben", "ADMIN": "org-admin"}
        world.others = {role: world.write("createKey", person=who, role=role)["key"] for role, who in roles.items()}
        world.write("createKey", person="ana")
        world.is_hidden = request.param == "TEAM"
        world.seen = one_of_each(world, request.param)
        world.objects = {id: kind for id, kind in world.seen if kind in NODES}
        yield world


def look_up(world, key):
    ids, found = list(world.objects), {}
    for at in range(0, len(ids), limits.LIST_ITEMS):
        answer = world.post(key, LOOK_UP, {"ids": (asked := ids[at : at + limits.LIST_ITEMS])}).json()
        assert "errors" not in answer
        for id, node in zip(asked, answer["data"]["nodes"], strict=True):
            assert node is None or node["id"] == id
            found |= {id: node["__typename"]} if node else {}
    return found


def test_every_type_with_an_id_is_a_node():
    with_id = {name for name, kind in SCHEMA.type_map.items() if is_object_type(kind) and "id" in kind.fields}
    assert with_id - NODES == DERIVED, (
        'Declare it as `class Thing(Node, prefix="thing", fetch=things.by_id)`. If its id is that of another object, '
        "rename the field, as in `memoryId`: Relay stores all objects by `id`, whatever their type."
    )


def test_no_two_types_share_an_id(world):
    assert len(dict(world.seen)) == len(world.seen)


def test_its_owner_finds_every_type_again(world):
    made = set(world.objects.values())
    assert made & EVENTS
    assert NODES - EVENTS - made == set(), "Make one in `one_of_each`, and see whether it belongs in a set above that."
    assert look_up(world, world.key) == world.objects


@pytest.mark.parametrize("role", ["MEMBER", "CI", "VIEWER", "ADMIN"])
def test_someone_else_finds_only_what_they_may_see(world, role):
    visible = NEVER_HIDDEN if world.is_hidden else NODES - OWNER_ONLY - OWNER_AND_ADMINS
    visible = visible | OWNER_AND_ADMINS | NEVER_HIDDEN_FROM_ADMINS if role == "ADMIN" else visible
    assert look_up(world, world.others[role]) == {id: kind for id, kind in world.objects.items() if kind in visible}


async def test_another_org_finds_nothing(world, co):
    assert look_up(world, co.admin.key) == {}


async def found(client, id, selected="id"):
    return (await client.execute(f"query ($id: ID!) {{ node(id: $id) {{ {selected} }} }}", {"id": id}))["node"]


async def test_text_that_is_no_id_finds_nothing(co):
    prefixes = ("memory", "proposal", "person", "org", "event", "outcome", "repository", "signin", "")
    ids = [prefix + rest for prefix in prefixes for rest in ("", "_", "_ '\0é", f"_{'0' * 20}", f"_{'0' * 20}_1")]
    assert await co.ana.execute(LOOK_UP, {"ids": ids}) == {"nodes": [None] * len(ids)}
    [error] = (await co.ana.request(LOOK_UP, {"ids": [""] * (limits.LIST_ITEMS + 1)})).errors
    assert "`ids`" in error["message"]


async def test_a_look_up_runs_only_the_queries_of_its_own_type(co):
    ids = [await start(co.ana, task) for task in ("fix login", "paint the shed")]
    answers = [await co.ana.request(LOOK_UP, {"ids": asked}, trace=True) for asked in ([], ids)]
    least, ran = ([query["name"] for query in answer.extensions["trace"]["queries"]] for answer in answers)
    assert ran == [*least, "session.by_id"]


async def test_an_outcome_from_a_hidden_session_keeps_its_note_and_test_run_hidden(co):
    memory, session = await co.ana.remember("Slow", "Cache."), await start(co.ben, "secret", visibility="PRIVATE")
    [outcome] = (await co.ben.report_outcome(memory.id, True, session_id=session, note="Shh", evidence=run())).outcomes
    selected = "... on Outcome { note evidence { id } }"
    assert await found(co.ben, outcome.id, selected) == {"note": "Shh", "evidence": {"id": outcome.evidence.id}}
    assert await found(co.ana, outcome.id, selected) == {"note": None, "evidence": None}
    assert await found(co.ana, outcome.evidence.id) is None


async def test_a_test_run_is_hidden_with_its_memory(co):
    source = {"kind": "COMMIT", "name": "abc", "project": "example.com/shop"}
    await co.admin.import_memories([imported("one", "Slow", source=source)])
    [memory] = (await co.cy.memories()).nodes
    session = await start(co.cy, "speed up", visibility="TEAM")
    [outcome] = (await co.cy.report_outcome(memory.id, True, session_id=session, evidence=run())).outcomes
    assert await found(co.dee, outcome.evidence.id)
    await co.admin.set_import_audience(source["project"], visibility="TEAM", team="identity")
    assert await found(co.dee, outcome.evidence.id) is None


async def test_an_event_is_found_while_it_waits_and_withheld_once_its_room_is_hidden(co):
    await co.ana.create_room("den", visibility="PRIVATE")
    await co.ana.add_room_member("den", "ben")
    [waiting] = await co.ben.waiting()
    assert await found(co.ben, waiting.id, "__typename") == {"__typename": "AddedToRoom"}
    assert await found(co.ana, waiting.id) is None
    [delivered] = (await co.ben.inbox(session := await start(co.ben, "listen"))).nodes
    await co.ben.remove_room_member("den", "ben")
    [withheld] = (await co.ben.inbox(session)).nodes
    assert await found(co.ben, delivered.id) is None, "Relay's store cannot change the type of an id."
    assert await found(co.ben, withheld.id, "__typename id") == {"__typename": "Withheld", "id": withheld.id}
    assert await found(co.ana, withheld.id) is None
