"""A memory's whole lineage, what builds on it, and the cost of following long chains."""

import random
from datetime import timedelta

from mycelium.graph import wire
from tests.support.company import imported, run

POOL = "The Postgres connection pool is exhausted under load"
LINEAGE = """query ($id: ID!, $first: Int! = 500, $after: String, $direction: LineageDirection) {
  memory(id: $id) { lineage(first: $first, after: $after, direction: $direction) {
    totalCount pageInfo { hasNextPage endCursor }
    nodes {
      predecessorId successorId predecessor { solution } successor { solution }
      state reason author { name } direction distance
    }
  } }
}"""


async def lineage(client, memory_id, **arguments):
    return (await client.execute(LINEAGE, {"id": memory_id, **arguments}))["memory"]["lineage"]


async def told(client, memory_id, **arguments):
    """Each link as (older solution, newer solution, state, reason, author, distance)."""
    return {
        (
            *((link[end] or {}).get("solution") for end in ("predecessor", "successor")),
            *(link["state"], link["reason"], (link["author"] or {}).get("name"), link["distance"]),
        )
        for link in (await lineage(client, memory_id, **arguments))["nodes"]
    }


async def chain(co, name, length, reach=1):
    """Import memories that each supersede the `reach` before them. Returns their ids, oldest first."""
    names = [f"{name}-{n}" for n in range(length)]
    await co.admin.import_memories(
        [
            imported(
                each, "Step" if n else f"The {name} overheats", supersedes_external_ids=names[max(n - reach, 0) : n]
            )
            for n, each in enumerate(names)
        ]
    )
    listed = await co.admin.execute("{ memories(first: 500) { nodes { id externalId } } }")
    ids = {memory["externalId"]: memory["id"] for memory in listed["memories"]["nodes"]}
    return [ids[each] for each in names]


async def queries_of(client, document, **variables):
    response = await client.request(document, variables, trace=True)
    return response.data, len(response.extensions["trace"]["queries"])


async def test_a_lineage_has_every_link_with_its_reason_author_and_state(co):
    async def save(client, solution, *older, reason=None):
        return await client.remember(POOL, solution, supersedes=[each.id for each in older], supersede_reason=reason)

    first = await save(co.ana, "first")
    gone = await save(co.ana, "gone", first, reason="A secret reason")
    middle = await save(co.ana, "middle", gone, await save(co.ana, "branch"), reason="Merged")
    await co.ana.report_outcome(middle.id, True, evidence=run())
    await save(co.eli, "rival", middle, reason="Simpler")
    failed = await save(co.ana, "failed", middle)
    await co.ana.report_outcome(failed.id, False)
    await save(co.ana, "latest", await save(co.ana, "next", middle, reason="Postgres 16"))
    await co.ana.forget(gone.id)

    older = {
        ("branch", "middle", "IN_EFFECT", "Merged", "ana", 1),
        (None, "middle", "FORGOTTEN", None, None, 1),
        ("first", None, "FORGOTTEN", None, None, 2),
    }
    newer = {
        ("middle", "rival", "PROPOSED", "Simpler", "eli", 1),
        ("middle", "failed", "LAPSED", None, "ana", 1),
        ("middle", "next", "IN_EFFECT", "Postgres 16", "ana", 1),
        ("next", "latest", "IN_EFFECT", None, "ana", 2),
    }
    assert await told(co.dee, middle.id) == older | newer
    assert await told(co.dee, middle.id, direction="PREDECESSORS") == older
    assert await told(co.dee, middle.id, direction="SUCCESSORS") == newer


async def test_each_viewer_pages_exactly_the_links_that_their_own_memories_lead_to(co):
    chance, people = random.Random(20), {"ana": co.ana, "ben": co.ben}
    ids, readers, links, forgotten = [], {}, set(), set()
    for n in range(14):
        author, private = list(people)[n % 2], n % 3 == 1
        known = [id for id in ids if author in readers[id]]
        older = chance.sample(known, min(len(known), chance.randint(1, 2)))
        visibility = "PRIVATE" if private else "ORG"
        saved = await people[author].remember(POOL, f"Fix {n}", supersedes=older, visibility=visibility)
        ids.append(saved.id)
        readers[saved.id] = {author} if private else set(people)
        links |= {(id, saved.id) for id in older}
        if n % 4 == 2:
            forgotten.add((author, saved.id))
    for author, id in forgotten:
        await people[author].forget(id)

    def reachable(start, visible, near):
        own = {link for link in visible if link[near] == start}
        return own.union(*(reachable(link[1 - near], visible, near) for link in own))

    for name, client in people.items():
        visible = {link for link in links if all(name in readers[id] for id in link)}
        assert visible < links
        for id in {id for id in ids if name in readers[id]} - {id for _, id in forgotten}:
            pages = [await lineage(client, id, first=5)]
            while pages[-1]["pageInfo"]["hasNextPage"]:
                pages.append(await lineage(client, id, first=5, after=pages[-1]["pageInfo"]["endCursor"]))
            found = [link for page in pages for link in page["nodes"]]
            expected = reachable(id, visible, 0) | reachable(id, visible, 1)
            assert sorted((link["predecessorId"], link["successorId"]) for link in found) == sorted(expected)
            assert [link["distance"] for link in found] == sorted(link["distance"] for link in found)
            assert pages[0]["totalCount"] == len(expected)


async def test_a_flag_shows_an_admin_a_hidden_memory_but_not_its_lineage(co):
    public = await co.ana.remember(POOL, "public")
    hidden = await co.cy.remember(POOL, "hidden", supersedes=[public.id], visibility="PRIVATE")
    await co.cy.flag_memory(hidden.id, "Has a password")
    flags = await co.admin.execute("{ flags { nodes { memory { solution lineage { totalCount } } } } }")
    assert flags["flags"]["nodes"] == [{"memory": {"solution": "hidden", "lineage": {"totalCount": 0}}}]


async def test_a_long_chain_takes_no_more_queries_than_a_short_one(co):
    async def costs(name, length):
        ids = await chain(co, name, length)
        whole, forwards = await queries_of(co.dee, LINEAGE, id=ids[0])
        back, backwards = await queries_of(co.dee, LINEAGE, id=ids[-1])
        assert [len(each["memory"]["lineage"]["nodes"]) for each in (whole, back)] == [length - 1] * 2
        recall = "query ($text: String!) { recall(text: $text, first: 1) { hits { memory { id deadEnds { text } } } } }"
        await co.dee.execute(recall, {"text": name})  # Loads the new terms.
        found, recalling = await queries_of(co.dee, recall, text=f"The {name} overheats")
        assert found["recall"]["hits"][0]["memory"]["id"] == ids[-1]
        return forwards, backwards, recalling

    short, long = await costs("kettle", 4), await costs("turbine", 300)
    assert all(many <= few for few, many in zip(short, long, strict=True)), (short, long)


async def test_passing_forgotten_and_expired_successors_takes_no_query_for_each(co, server):
    async def cost(length):
        ids = [(await co.ana.remember(POOL, f"First of {length}")).id]
        soon = server.services.clock.now() + timedelta(hours=1)
        for n in range(2 * length):
            ids.append((await co.ana.remember(POOL, f"{n} of {length}", supersedes=ids[-1:], expires_at=soon)).id)
        await co.ana.remember(POOL, f"Last of {length}", supersedes=ids[-1:])
        for id in ids[1 : length + 1]:
            await co.ana.forget(id)
        server.services.clock.advance(timedelta(hours=2))
        found, count = await queries_of(
            co.dee, "query ($id: ID!) { memory(id: $id) { supersededBy { id expired } } }", id=ids[0]
        )
        assert found["memory"]["supersededBy"] == [{"id": ids[length + 1], "expired": True}]
        return count

    assert await cost(5) == await cost(2)


async def test_links_that_part_and_join_again_are_all_found(co):
    ids = await chain(co, "lattice", 60, reach=3)  # About 10^15 paths.
    found, count = await queries_of(co.dee, LINEAGE, id=ids[0])
    assert found["memory"]["lineage"]["totalCount"] == 59 + 58 + 57
    assert count < 30


async def test_what_builds_on_a_memory_is_paged_and_leaves_out_what_is_hidden(co):
    base = await co.ana.remember(POOL, "base")
    for client, solution, visibility in ((co.ben, "one", "ORG"), (co.cy, "own", "PRIVATE"), (co.eli, "two", "ORG")):
        await client.remember(POOL, solution, builds_on=[base.id], visibility=visibility)
    query = """query ($id: ID!, $after: String) { memory(id: $id) {
      builtOnBy(first: 1, after: $after) { totalCount nodes { solution } pageInfo { hasNextPage endCursor } } } }"""

    first = (await co.dee.execute(query, {"id": base.id}))["memory"]["builtOnBy"]
    last = (await co.dee.execute(query, {"id": base.id, "after": first["pageInfo"]["endCursor"]}))["memory"][
        "builtOnBy"
    ]

    assert [(page["nodes"], page["totalCount"], page["pageInfo"]["hasNextPage"]) for page in (first, last)] == [
        ([{"solution": "two"}], 2, True),
        ([{"solution": "one"}], 2, False),
    ]
    assert (await co.cy.execute(query, {"id": base.id}))["memory"]["builtOnBy"]["totalCount"] == 3


async def test_a_memorys_flags_are_shown_only_to_their_authors_and_to_admins(co):
    memory = await co.ana.remember(POOL, "base")
    await co.ben.flag_memory(memory.id, "Wrong port")
    query = "query ($id: ID!) { memory(id: $id) { flags { totalCount nodes { reason } } } }"
    seen = [(await who.execute(query, {"id": memory.id}))["memory"]["flags"] for who in (co.ben, co.admin, co.ana)]
    assert seen == [*[{"totalCount": 1, "nodes": [{"reason": "Wrong port"}]}] * 2, {"totalCount": 0, "nodes": []}]


async def test_remember_says_when_it_had_the_memory_already(co):
    save = 'mutation { remember(input: {problem: "Pool", solution: "Close"}) { alreadySaved } }'
    assert [(await who.execute(save))["remember"]["alreadySaved"] for who in (co.ana, co.ana, co.ben)] == [
        False,
        True,
        False,
    ]


async def test_a_person_lists_the_visible_memories_of_others_that_worked_for_them(co):
    for author, solution, visibility, worked in (
        (co.ana, "shared", "ORG", True),
        (co.ana, "team", "TEAM", True),
        (co.ana, "failed", "ORG", False),
        (co.ben, "own", "ORG", True),
    ):
        await co.ben.report_outcome((await author.remember(POOL, solution, visibility=visibility)).id, worked)
    query = '{ org { person(name: "ben") { confirmedMemories { totalCount nodes { solution } } } } }'
    assert [(await who.execute(query))["org"]["person"]["confirmedMemories"] for who in (co.ana, co.eli)] == [
        {"totalCount": 2, "nodes": [{"solution": "team"}, {"solution": "shared"}]},
        {"totalCount": 1, "nodes": [{"solution": "shared"}]},
    ]


async def test_no_list_of_a_memorys_page_scans_the_org(co, monkeypatch):
    ids, plans, run_query = await chain(co, "kettle", 3), {}, wire.run

    async def explained(graph, name, text, parameters, *, write):
        plans[name] = await graph.execute_command("GRAPH.EXPLAIN", graph.name, wire.with_parameters(text, parameters))
        return await run_query(graph, name, text, parameters, write=write)

    monkeypatch.setattr(wire, "run", explained)
    lists = "lineage { totalCount } builtOnBy { totalCount } flags { totalCount }"
    lists += " author { confirmedMemories { totalCount } }"
    await co.ana.execute(f"query ($id: ID!) {{ memory(id: $id) {{ {lists} }} }}", {"id": ids[1]})

    assert plans.keys() >= {"memory.successors", "memory.predecessors", "memory.built_on_by.pages"}
    scans = {(name, step.strip()) for name, plan in plans.items() for step in plan if "Scan" in step}
    singletons = (":Org)", ":Registry)")  # The server's heartbeat reads the latter meanwhile.
    assert {(name, step) for name, step in scans if "Index" not in step and not step.endswith(singletons)} == set()
