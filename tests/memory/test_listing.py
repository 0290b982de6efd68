"""The filters of `memories`. Each must give what a client would get by filtering the whole list itself."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from mycelium.common.code.footprint import path_key
from tests.support.company import Company, imported, refused, run

SHOP, DEPOT = "example.com/acme/shop", "example.com/acme/depot"
FILES = ["src/cart.py", "src/tax.py", "lib/é 'x'.py"]
LINES = ["0" * 12, "1" * 12]
LONG_AGO = datetime(2021, 3, 4, tzinfo=UTC)
VALUES = {
    "status": ["CLAIMED", "VERIFIED", "DISPUTED", "FAILED"],
    "kind": ["FIX", "NOTE", "PLAN"],
    "author": ["ana", "ben", "cy"],
    "component": ["auth", "billing"],
    "project": [SHOP, DEPOT],
    "file": FILES,
    "freshness": ["INTACT", "CHANGED", "GONE", "NOT_LANDED", "NO_ANCHORS"],
    "since": [LONG_AGO.isoformat()],
    "until": [(LONG_AGO + timedelta(days=1)).isoformat()],
}
LIST = """
query ($status: MemoryStatus, $kind: MemoryKind, $author: String, $component: String, $project: String, $file: String,
       $freshness: MemoryFreshness, $since: DateTime, $until: DateTime, $order: Order! = NEWEST_FIRST,
       $first: Int! = 500, $after: String, $whole: Boolean! = false) {
  memories(status: $status, kind: $kind, author: $author, component: $component, project: $project, file: $file,
           freshness: $freshness, since: $since, until: $until, order: $order, first: $first, after: $after) {
    totalCount
    pageInfo { hasNextPage endCursor }
    nodes {
      id title
      ... @include(if: $whole) {
        status kind freshness project createdAt author { name } components { name } anchors { project path }
      }
    }
  }
}
"""


async def listed(client, **given):
    return (await client.execute(LIST, given))["memories"]


async def paged(client, first, **given):
    """Every page's ids, which `totalCount` must agree with."""
    ids, after = [], None
    while True:
        page = await listed(client, first=first, after=after, **given)
        ids += [node["id"] for node in page["nodes"]]
        if not page["pageInfo"]["hasNextPage"]:
            assert page["totalCount"] == len(ids), given
            return ids
        assert len(page["nodes"]) == first
        after = page["pageInfo"]["endCursor"]


def passes(memory, given):
    at, project = datetime.fromisoformat(memory["createdAt"]), given.get("project")
    anchors = [anchor for anchor in memory["anchors"] if project in (None, anchor["project"])]
    tests = {
        "author": lambda name: memory["author"]["name"] == name,
        "component": lambda name: {"name": name} in memory["components"],
        "project": lambda key: memory["project"] == key or anchors,
        "file": lambda path: any(anchor["path"] == path for anchor in anchors),
        "since": lambda time: at >= datetime.fromisoformat(time),
        "until": lambda time: at < datetime.fromisoformat(time),
    }
    return all(tests[name](value) if name in tests else memory[name] == value for name, value in given.items())


def anchors(project, *paths):
    return {"project": project, "files": [{"path": path, "added": " ".join(LINES)} for path in paths]}


async def on_default_branch(co, project, path, lines, renamed_to=None):
    versions = [{"path": renamed_to or path, "lines": " ".join(lines)}]
    file = {"key": path_key(path), "blob": f"blob {len(lines)}", "versions": versions}
    await co.admin.report_default_branch(project=project, committed_at=datetime.now(UTC), files=[file])


class History:
    """Random writes of every sort that changes what a filter sees."""

    def __init__(self, co, server, seed):
        self.co, self.server, self.chance = co, server, random.Random(seed)
        self.people = {name: getattr(co, name) for name in VALUES["author"]}
        self.own, self.imports, self.count = [], [], 0

    def pick(self, name):
        return self.chance.choice(VALUES[name])

    def some_anchors(self):
        return anchors(self.pick("project"), *self.chance.sample(FILES, self.chance.randint(0, 2)))

    def content(self):
        self.count += 1
        return {"problem": f"Fault {self.count}", "kind": self.pick("kind"), "components": [self.pick("component")]}

    async def remember(self, **more):
        client = more.pop("client", None) or self.people[self.pick("author")]
        more.setdefault("visibility", self.chance.choice(["ORG", "ORG", "TEAM", "PRIVATE"]))
        more["expires_at"] = self.chance.choice([None, self.server.now() + timedelta(hours=1)])
        content = self.content() | {"components": []} if more["visibility"] == "TEAM" else self.content()
        memory = await client.remember(solution="Mend it.", anchors=self.some_anchors(), **content, **more)
        self.own.append((client, memory.id))

    async def import_some(self):
        source = {"kind": "COMMIT", "name": "a commit", "project": self.pick("project")}
        batch = [
            imported(f"item-{self.count}", author=self.pick("author"), source=source, **self.content())
            | {"created_at": LONG_AGO + timedelta(days=self.chance.randint(-1, 1))}
            for _ in range(4)
        ]
        ids = [item["external_id"] for item in batch]
        await self.co.admin.import_memories(batch, reverts=[{"external_id": ids[0], "person": "dee"}])
        files = anchors(SHOP, self.pick("file"))["files"]
        await self.co.admin.anchor_imports(project=SHOP, imports=[{"external_id": ids[1], "files": files}], landed=True)
        self.imports += ids

    async def update_import(self):
        change = self.chance.choice([{"reinstated": True}, {"author": self.pick("author")}, {"created_at": LONG_AGO}])
        await self.co.admin.update_imports(
            [{"external_id": self.chance.choice(self.imports), "revision": "1"} | change]
        )

    async def report(self):
        client = self.chance.choice([*self.people.values(), self.ci])
        memory = self.chance.choice((await listed(client))["nodes"])
        worked = self.chance.random() < 0.6
        evidence = self.chance.choice(
            [None, run(failed=int(not worked)), run(failed=int(not worked)), run(tests_run=0)]
        )
        await client.report_outcome(memory["id"], worked, evidence=evidence)

    async def change_own(self):
        client, id = chosen = self.chance.choice(self.own)
        match self.chance.choice(["amend", "amend", "anchor", "supersede", "forget"]):
            case "amend":
                await client.amend(id, solution=f"Mend it in way {self.chance.random()}.")
            case "anchor":
                await client.anchor_memory(memory_id=id, anchors=self.some_anchors(), replace=True)
            case "supersede":
                await self.remember(client=client, visibility="PRIVATE", supersedes=[id])
            case "forget":
                await client.forget(id)
                self.own.remove(chosen)

    async def move_default_branch(self):
        place = self.pick("project"), self.pick("file")
        await on_default_branch(self.co, *place, LINES)
        await on_default_branch(self.co, *place, LINES[: self.chance.randint(0, 2)], self.pick("file"))

    async def write(self, steps):
        self.ci = await self.co.client_for("eli", role="CI")
        for step in [self.import_some] * 2 + [self.remember] * 12:
            await step()
        actions = [self.remember, self.update_import, self.report, self.change_own, self.move_default_branch]
        for step in self.chance.choices(actions, [1, 2, 8, 3, 1], k=steps):
            await step()
        for left, path in enumerate(FILES):  # Chance alone may leave no code in one of the three states.
            await self.co.ana.remember(f"A fault in {path}", "Mend it.", anchors=anchors(SHOP, path))
            for lines in (LINES, LINES[:left]):
                await on_default_branch(self.co, SHOP, path, lines)


@pytest.mark.parametrize("seed", [1])
async def test_every_filter_agrees_with_the_fields_that_each_viewer_sees(co, server, seed):
    history = History(co, server, seed)
    await history.write(90)
    chance, matched = history.chance, set()
    for viewer, ci_only in [(co.ana, False), (co.cy, False), (co.ben, True)]:
        await co.admin.set_policy(require_ci_evidence=ci_only)
        whole = (await listed(viewer, whole=True))["nodes"]
        assert whole == sorted(whole, key=lambda m: (datetime.fromisoformat(m["createdAt"]), m["id"]), reverse=True)
        alone = [{name: value} for name, values in VALUES.items() for value in values]
        for given in alone + [{name: history.pick(name) for name in chance.sample([*VALUES], 3)} for _ in range(15)]:
            expected = [memory["id"] for memory in whole if passes(memory, given)]
            step, order = chance.choice([(1, "NEWEST_FIRST"), (-1, "OLDEST_FIRST")])
            assert await paged(viewer, chance.choice([2, 9]), order=order, **given) == expected[::step], given
            matched.update(given.items() if expected else ())
        await server.later(timedelta(hours=2), co.slug)
    assert matched == {(name, value) for name, values in VALUES.items() for value in values}


async def test_an_amendment_a_reinstatement_and_a_new_author_each_move_a_memory_to_its_new_status(co):
    async def statuses():
        return {status: count for status in VALUES["status"] if (count := len(await paged(co.cy, 5, status=status)))}

    fix = await co.ana.remember("Totals are off", "Round once")
    await co.ben.report_outcome(fix.id, True, evidence=run())
    outcomes = [{"person": "ben", "worked": False}]
    memories = [imported("reverted", "Carts vanish"), imported("doubted", "Logins loop", outcomes=outcomes)]
    await co.admin.import_memories(memories, reverts=[{"external_id": "reverted", "person": "dee"}])
    assert await statuses() == {"VERIFIED": 1, "DISPUTED": 1, "FAILED": 1}

    await co.ana.amend(fix.id, solution="Round at the end")
    await co.admin.update_imports([{"external_id": "reverted", "revision": "2", "reinstated": True}])
    await co.admin.update_imports([{"external_id": "doubted", "revision": "2", "author": "ben"}])
    assert await statuses() == {"CLAIMED": 2, "FAILED": 1}


async def test_pages_miss_nothing_among_memories_of_one_instant_of_1970_and_of_tomorrow(co, server):
    times = [datetime(1970, 1, 1, tzinfo=UTC), *[LONG_AGO] * 14, *[server.now() + timedelta(hours=9)] * 10]
    times += [LONG_AGO + timedelta(microseconds=10**n) for n in range(12)]
    await co.admin.import_memories([imported(f"m{n}", "A fault", created_at=at) for n, at in enumerate(times)])
    whole = await paged(co.ana, 500)
    assert len(whole) == len(times)
    assert await paged(co.ana, 1) == whole
    assert await paged(co.ana, 1, order="OLDEST_FIRST") == whole[::-1]
    assert await paged(co.ana, 50, since="0001-01-01T00:00:00+14:00", until="9999-12-31T23:59:59-12:00") == whole


async def test_a_repository_is_found_by_any_address_and_a_file_by_any_spelling(co):
    await co.admin.register_repository(project=SHOP, aliases=[DEPOT], visibility="ORG")
    one = await co.ana.remember("Carts vanish", "Keep them", anchors=anchors(SHOP, "src/cart.py"))
    other = await co.ana.remember("Carts double", "Merge them", anchors=anchors(DEPOT, "src/cart.py"))
    assert await paged(co.cy, 5, project="git@example.com:acme/Shop.git") == [other.id, one.id]
    assert await paged(co.cy, 5, project=DEPOT, file=".\\src\\cart.py") == [other.id, one.id]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"author": "anna"}, "Did you mean 'ana'?"),
        ({"component": "biling"}, "Did you mean 'billing'?"),
        ({"project": "/"}, "names no repository"),
        ({"file": ""}, "`file` is empty"),
        ({"file": "/home/ana/shop/cart.py"}, "Give it from the root"),
    ],
)
async def test_a_filter_that_can_match_nothing_says_why(co, given, cause):
    with refused("BAD_ARGUMENT") as caught:
        await listed(co.ana, **given)
    assert cause in str(caught.value)


async def test_hidden_data_changes_no_page_count_or_error(operator):
    """Two orgs differ only in what cy may not see."""
    answers = []
    for has_secrets in (False, True):
        co = await Company.onboard(operator)
        for n in range(3):
            shown = await co.ana.remember(f"Fault {n}", "Mend it", components=["auth"], anchors=anchors(SHOP, FILES[0]))
            await co.ben.report_outcome(shown.id, n == 0, evidence=run(failed=n))
            for m in range(5 * has_secrets):
                about = {"components": ["auth"], "anchors": anchors(SHOP, *FILES), "supersedes": [shown.id]}
                secret = await co.ana.remember(f"Secret {n} {m}", "Hush", kind="NOTE", visibility="PRIVATE", **about)
                await co.ana.report_outcome(secret.id, m % 2 == 0, evidence=run(failed=m % 2))
        if has_secrets:
            await co.admin.register_repository(project=DEPOT, aliases=[SHOP], team="identity")
            await co.ana.create_room("plans", visibility="PRIVATE")

        seen = []
        for given in [{}, *({name: value} for name, values in VALUES.items() for value in values)]:
            page = await listed(co.cy, first=2, **given)
            seen.append((page["totalCount"], page["pageInfo"]["hasNextPage"], [m["title"] for m in page["nodes"]]))
        for given in ["", 'person: "ana"', "kinds: [MEMORY_SAVED, OUTCOME_REPORTED, MEMBER_JOINED]"]:
            feed = f"{{ activity(first: 3 {given}) {{ totalCount pageInfo {{ hasNextPage }} nodes {{ kind }} }} }}"
            seen.append(await co.cy.execute(feed))
        seen.append((await co.cy.activity(subject_id=secret.id if has_secrets else "memory_" + "0" * 20)).nodes)
        with refused("NOT_FOUND") as caught:
            await co.cy.activity(room="plans")
        answers.append([*seen, str(caught.value)])
    assert answers[0] == answers[1]
    assert answers[0][0] == (3, True, ["Fault 2", "Fault 1"])
