"""Finding a file, and the lists that take one: attempts, overrides, works and collisions."""

import random

import pytest

from mycelium.resolvers.root import schema
from tests.support.company import imported, refused, start
from tests.support.edits import PROJECT, change, undoing, work

ODD = ["a b/50% #1?.py", "..hidden/a..b", "café/名前.py", f"{'deep/' * 190}x.py", 'it\'s "$quoted" {a}']


async def counts(client, file, project=PROJECT):
    lists = client.attempts, client.overrides, client.works, client.collisions
    pages = [await each(project=project, file=file) for each in lists]
    assert [page.total_count for page in pages] == [len(page.nodes) for page in pages]
    return [page.total_count for page in pages]


async def found(client, search=None):
    page = await client.files(PROJECT, path_contains=search)
    assert page.total_count == len(page.nodes)
    return [(file.path, file.memories, file.works) for file in page.nodes]


async def fill(co, paths, **visibility):
    session = await start(co.ben, "Simplify")
    for n, path in enumerate(paths):
        fix = await co.ana.remember(f"Problem {n}", "Send a key.", anchors=change(path), **visibility)
        await co.ana.record_attempt("Speed up", f"Try {n}", False, anchors=change(path), **visibility)
        await co.ben.override_warning(fix.id, "On purpose", undoing(path), session_id=session)
    for client, branch in ((co.ana, "one"), (co.ben, "two")):
        await client.report_work(await start(client, branch, **visibility), work(branch, *paths))


async def test_each_list_has_only_its_own_file_however_odd_the_path(co):
    await fill(co, ODD)
    for path in ODD:
        assert await counts(co.cy, path) == [1, 1, 2, 1]
        assert await found(co.cy, path[-12:].upper()) == [(path, 1, 2)]
    assert await counts(co.cy, "./x/../cafe\u0301\\名前.py", f"https://{PROJECT}.git") == [1, 1, 2, 1]
    assert await counts(co.cy, "a b") == await counts(co.cy, ODD[0], "example.com/other") == [0, 0, 0, 0]

    paged, after = [], None
    for _ in ODD:
        page = await co.cy.files(PROJECT, first=1, after=after)
        paged, after = [*paged, *(file.path for file in page.nodes)], page.page_info.end_cursor
    assert (sorted(paged), page.page_info.has_next_page) == (sorted(ODD), False)


async def test_a_file_is_known_only_by_what_its_caller_may_see(co):
    await fill(co, ["pay.py", "secret.py"], visibility="TEAM")
    await co.ana.save_draft(await start(co.ana, "Fix"), "pytest", "It broke", change("draft.py"))
    assert await counts(co.ben, "pay.py") == [1, 1, 2, 1]
    assert await counts(co.cy, "pay.py") == await counts(co.admin, "pay.py") == [0, 0, 0, 0]
    assert await found(co.cy) == await found(co.ben, "draft") == []

    open_fix = await co.cy.remember("Slow", "Cache.", anchors=change("pay.py"))
    [file] = (await co.cy.files(PROJECT)).nodes
    assert (file.path, file.memories, file.works, file.at) == ("pay.py", 1, 0, open_fix.created_at)


async def test_work_is_listed_in_a_lock_file_too_and_a_collision_only_where_it_is(co):
    own = await co.ana.report_work(await start(co.ana, "one"), work("one", "pay.py", "own.py", "uv.lock"))
    await co.ben.report_work(await start(co.ben, "two"), work("two", "pay.py", "uv.lock"))
    assert await counts(co.cy, "own.py") == [0, 0, 1, 0]
    assert await counts(co.cy, "uv.lock") == [0, 0, 2, 0]
    mine = [await client.collisions(project=PROJECT, file="pay.py", mine=True) for client in (co.ana, co.cy)]
    assert [page.total_count for page in mine] == [1, 0]
    await co.ana.report_merged([file.id for file in own.files])
    assert await counts(co.cy, "pay.py") == [0, 0, 1, 0]
    assert sorted(await found(co.cy)) == [("pay.py", 0, 1), ("uv.lock", 0, 1)]


@pytest.mark.parametrize("name", ["attempts", "works", "collisions", "warnings"])
async def test_a_file_needs_its_repository_and_must_lie_within_it(co, name):
    for project, file, cause in [(None, "a.py", "needs `project`"), (PROJECT, "../a.py", "does not lie within")]:
        with refused("BAD_ARGUMENT") as caught:
            await getattr(co.ana, name)(project=project, file=file)
        assert cause in caught.value.message


async def test_short_pages_of_files_add_up_to_the_whole_list(co):
    """A short page reads only the latest anchors. The order of the dates is not that of the writes."""
    chance, latest = random.Random(0), {}
    for day in chance.sample(range(1, 29), 28):
        path, hidden = f"{chance.choice('aaaabcdefghij')}.py", day % 5 == 0
        options = {"created_at": f"2024-02-{day:02}T00:00:00Z", "visibility": "TEAM" if hidden else "ORG"}
        await co.ana.remember(f"Problem {day}", "Send a key.", anchors=change(path), **options)
        latest |= {} if hidden else {path: max(day, latest.get(path, 0))}
    await co.ana.report_work(await start(co.ana, "one"), work("one", "new.py"))

    for first in (1, 3):
        pages = [await co.cy.files(PROJECT, first=first)]
        while pages[-1].page_info.has_next_page:
            pages.append(await co.cy.files(PROJECT, first=first, after=pages[-1].page_info.end_cursor))
        assert [file.path for page in pages for file in page.nodes] == ["new.py", *sorted(latest, key=latest.get)[::-1]]
        assert {page.total_count for page in pages} == {len(latest) + 1}


async def test_every_list_reads_a_blank_project_alike(co):
    """Where `project` is optional, a blank one is none. Where it is required, a blank one is refused."""
    await fill(co, ["pay.py"])
    await co.ben.claim_files(await start(co.ben, "Claim", project=PROJECT), ["pay.py"])
    [fix] = (await co.cy.memories()).nodes
    await co.cy.record_warnings([fix.id], undoing("pay.py"))
    lists = {name: field.args for name, field in schema._schema.query_type.fields.items() if "project" in field.args}
    assert len(lists) >= 12
    for name, arguments in lists.items():
        selected = "totalCount" if "after" in arguments and name != "anchoredFiles" else "__typename"
        file = 'file: "pay.py"' if name == "overrides" else ""
        document = (
            f"query ($project: {arguments['project'].type}) {{ {name}(project: $project {file}) {{ {selected} }} }}"
        )
        for blank in ("", " "):
            if str(arguments["project"].type).endswith("!"):
                with refused("BAD_ARGUMENT"):
                    await co.admin.execute(document, {"project": blank})
            else:
                assert await co.cy.execute(document, {"project": blank}) == await co.cy.execute(document), name


async def test_a_file_moves_up_when_its_imported_memory_gets_a_later_date(co):
    names = "abcdef"
    await co.admin.import_memories(
        [imported(name, name, created_at=f"2024-02-0{day}T00:00:00Z") for day, name in enumerate(names, 1)]
    )
    await co.admin.anchor_imports(PROJECT, [{"external_id": name, "files": change(name)["files"]} for name in names])
    await co.admin.update_imports([{"external_id": "a", "revision": "2", "created_at": "2024-03-01T00:00:00Z"}])
    assert [file.path for file in (await co.cy.files(PROJECT, first=1)).nodes] == ["a"]
