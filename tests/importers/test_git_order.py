"""`import git` stores the newest commits first, takes `--since`, and reads only what is new."""

import json
import random
from datetime import UTC, datetime

import pytest

from mycelium.adapters.client import Client
from mycelium.adapters.errors import Refused
from mycelium.adapters.importers import upload
from mycelium.adapters.importers.git import run
from mycelium.adapters.importers.git.log import History
from tests.importers.repositories import Repository
from tests.importers.test_git import CHARGE, POOL, stored
from tests.importers.test_git_code import FIXED, OLD, without_blobs

DAY = 86_400


@pytest.fixture
def shop(tmp_path):
    return Repository(tmp_path / "shop")


def date(second):
    return datetime.fromtimestamp(1_700_000_000 + second, UTC).isoformat()


def statuses(admin):
    return {sha: each["status"] for sha, each in stored(admin).items()}


def random_history(shop, rng):
    """Fixes and features that are reverted, relanded and repaired. Returns the commits and the fixes that fell."""
    texts, changes, fallen, shas = {}, [], set(), []

    def commit(message, path, text):
        texts[path] = text
        shas.append(shop.commit(message, path, text, second=60 * DAY * (len(shas) + 1)))
        return shas[-1]

    for n in range(16):
        change, way = rng.choice(changes) if changes else None, rng.random()
        if not change or way < 0.35:
            path, is_fix = f"part{n}.py", rng.random() < 0.75
            message = f"Fix the crash of worker {n} under load" if is_fix else f"Add worker {n}"
            text = f"size_of_{n} = {n}\nwait_for_{n}(30)\n"
            changes.append({"sha": commit(message, path, text), "path": path, "text": text, "said": message})
        elif texts[change["path"]] == "#\n":
            said = rng.choice([f'Reland "{change["said"]}"', f"Bring worker {n} up"])
            change["sha"] = commit(said, change["path"], change["text"])
        elif way < 0.8:
            fallen.add(sha := change["sha"])
            commit(rng.choice([f"Revert it\n\nThis reverts commit {sha}.", "Undo that"]), change["path"], "#\n")
        else:
            message, text = f"Fix the hang of worker {n} at night", f"close_{n}(socket)\n"
            fallen.add(change["sha"])
            sha = commit(f"{message}\n\nFixes: {change['sha'][:12]}", f"part{n}.py", text)
            changes.append({"sha": sha, "path": f"part{n}.py", "text": text, "said": message})
    return shas, fallen


def state(admin, shas):
    memories = {sha: each for sha, each in stored(admin).items() if sha in shas}
    names = {each["id"]: sha for sha, each in memories.items()}
    return {
        shas.index(sha): (
            each["problem"].replace(sha[:12], ""),
            each["status"],
            sorted(shas.index(names[successor["id"]]) for successor in each["supersededBy"]),
        )
        for sha, each in memories.items()
    }


@pytest.mark.parametrize("seed", range(3))
def test_any_order_and_interruption_gives_one_state_and_never_advises_a_fallen_fix(admin, tmp_path, monkeypatch, seed):
    plain, broken = (Repository(tmp_path / name, f"git@github.com:acme/{name}.git") for name in ("plain", "broken"))
    plain.commit("Start", "plain", second=1), broken.commit("Start", "broken", second=1)
    (expected, _), (shas, fallen) = (random_history(each, random.Random(seed)) for each in (plain, broken))
    admin("import", "git", "--yes", plain.path)
    rng, execute, left = random.Random(seed), Client.execute, [0]

    async def stop_at_a_write(self, query, *args, **options):
        if query.lstrip().startswith("mutation"):
            left[0] -= 1
            if left[0] < 0:
                raise Refused("Stopped.")
        return await execute(self, query, *args, **options)

    monkeypatch.setattr(upload, "BATCH_ITEMS", 1)
    monkeypatch.setattr(run, "_WORTH_WAITING_FOR", 2)
    monkeypatch.setattr(Client, "execute", stop_at_a_write)
    stops = 0
    for _ in range(5):
        left[0], since = rng.randint(1, 3), ["--since", date(60 * DAY * rng.randint(1, 16))] * rng.randint(0, 1)
        stops += admin.run("import", "git", "--yes", broken.path, *since).exit_code != 0
        advised = {shas[n] for n, (_, status, newer) in state(admin, shas).items() if status == "CLAIMED" and not newer}
        assert not advised & fallen
    left[0] = 1_000
    admin("import", "git", "--yes", broken.path)

    assert stops
    assert state(admin, shas) == state(admin, expected) != {}


def test_the_newest_fix_is_stored_first(admin, shop, monkeypatch):
    async def stop(*_):
        raise Refused("Stopped.")

    _, newest = shop.commit(POOL), shop.commit(CHARGE)
    monkeypatch.setattr(upload, "BATCH_ITEMS", 1)
    monkeypatch.setattr(upload.Loader, "_send_anchors", stop)
    admin.error("import", "git", "--yes", shop.path)
    assert list(stored(admin)) == [newest]


def test_since_takes_recent_commits_and_what_they_revert_and_a_later_run_takes_the_rest(admin, shop):
    old, reverted = shop.commit(CHARGE, second=DAY), shop.commit(POOL, second=2 * DAY)
    shop.revert(reverted, "Fifty connections overloaded the primary.", second=10 * DAY)
    new = shop.commit("Fix the crash on an empty basket at checkout", second=11 * DAY)

    assert admin.json("import", "git", "--yes", shop.path, "--since", "2w")["leftOut"] == {"earlier": 4}
    result = admin.json("import", "git", shop.path, "--since", "2023-11-20")
    assert statuses(admin) == {reverted: "FAILED", new: "CLAIMED"}
    assert [(each["commit"], each["isRevert"]) for each in result["newest"]] == [(new, False), (reverted, True)]

    assert admin.json("import", "git", shop.path)["imported"] == 1
    assert statuses(admin)[old] == "CLAIMED"
    for bad in ("yesterday", "9999-01-01", "99999999999y", ""):
        assert "--since" in admin.error("import", "git", shop.path, "--since", bad)["message"]


def test_since_sees_a_revert_that_a_wrong_clock_dated_before_it(admin, shop):
    fix = shop.commit(POOL, second=10 * DAY)
    shop.revert(fix, second=DAY)
    admin("import", "git", "--yes", shop.path, "--since", date(5 * DAY))
    assert statuses(admin) == {fix: "FAILED"}


def test_a_fresh_clone_reads_only_what_is_new(admin, shop, tmp_path, monkeypatch):
    shop.commit("Add a basket")
    fix, _ = shop.commit(POOL), shop.commit(CHARGE)
    admin("import", "git", "--yes", shop.path)
    shop.revert(fix)
    shop.commit("Add a wish list")
    clone = Repository(tmp_path / "fresh")
    clone.git("pull", shop.path.as_uri(), "main")
    monkeypatch.delattr(History, "commits")

    result = admin.json("import", "git", clone.path)

    assert (result["known"], result["reverted"], result["leftOut"]) == (2, 1, {"notFixes": 1})
    monkeypatch.delattr(History, "outline")
    assert admin("import", "git", clone.path) == "Imported 0 new memories, 2 known already."


def test_a_force_push_is_read_again_with_the_code_that_it_brings_back(admin, shop):
    shop.commit("Start", "pool.py", OLD)
    fix = shop.commit(POOL, "pool.py", FIXED)
    shop.commit("Start afresh", "pool.py", "pool = None\n")
    assert admin.json("import", "git", "--yes", shop.path)["leftOut"]["gone"] == 1

    shop.git("reset", "--hard", fix)
    admin("import", "git", shop.path)

    assert statuses(admin) == {fix: "CLAIMED"}


def test_neither_a_partial_clone_nor_a_dry_run_marks_commits_as_read(admin, shop):
    shop.commit("Start", "pool.py", OLD)
    fix = shop.commit(POOL, "pool.py", FIXED)
    shop.commit("Undo that", "pool.py", OLD)
    admin("import", "git", "--yes", without_blobs(shop).path)
    admin("import", "git", shop.path, "--dry-run")
    admin("import", "git", shop.path)
    assert statuses(admin)[fix] == "FAILED"


def test_a_fix_whose_successor_was_stored_from_another_branch_arrives_superseded(admin, shop, monkeypatch):
    shop.commit("Start")
    shop.git("branch", "release")
    first = shop.commit(POOL)
    second = shop.commit(f"{CHARGE}\n\nFixes: {first[:12]}")
    shop.git("checkout", "release")
    shop.git("cherry-pick", second)
    admin("import", "git", "--yes", shop.path)
    monkeypatch.setattr(Client, "link_imports", None)

    admin("import", "git", shop.path, "--revision", "main")

    assert len(stored(admin)[first]["supersededBy"]) == 1


def test_a_stored_successor_may_not_close_a_cycle(admin):
    def memory(id, **links):
        return {"externalId": id, "author": "ana", "problem": f"The {id} pool ran dry", "solution": "Grow it", **links}

    def send(*memories):
        return admin.run("import", "memories", "-", input=json.dumps({"memories": memories}))

    assert send(memory("old"), memory("new", supersedesExternalIds=["old"])).exit_code == 0
    looped = send(memory("third", supersedesExternalIds=["new"], successors=[{"externalId": "old"}]))
    assert "back to itself" in looped.stderr
    assert send(memory("third", supersedesExternalIds=["old"], successors=[{"externalId": "new"}])).exit_code == 0
