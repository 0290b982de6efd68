"""Open pull requests as work in flight: who collides with one, who does not, and when that ends."""

import copy
from datetime import UTC, datetime, timedelta

import pytest

from tests.code.shop import BUG, FIX, HASTY, PAYMENTS, SLOW, Clone
from tests.code.test_collisions import collisions, kinds, told
from tests.forge.hosting import OUTSIDER, WRITER
from tests.importers.repositories import Repository


class HostedShop:
    """A hosted repository. `shop.ben` is his clone of it, made when first used, and `shop.ci` the import's."""

    def __init__(self, folder, hosted, people):
        self._folder, self.hosted, self._people = folder, hosted, people
        self.source = Repository(folder / "source", hosted.url)
        self.source.commit("Take payments", "payments.py", PAYMENTS)
        hosted.push(self.source, "main")
        people.admin("agent", "create", "importer")
        people.ci = people.admin.with_key(people.admin("key", "create", "importer", "--role", "CI"))
        self.ci.shell.environment |= hosted.environment()
        if not hosted.git_url.startswith("http"):  # The stand-in for GitHub keeps its commits in a folder.
            self.ci.git("config", "--global", f"url.{hosted.git_url}.insteadOf", hosted.url)

    def __getattr__(self, name):
        clone = Clone(self._folder / name, getattr(self._people, name), self.source.path)
        clone.git("checkout", "main")
        clone.git("remote", "set-head", "origin", "main")
        clone.git("remote", "set-url", "origin", self.hosted.url.removesuffix(".git"))
        setattr(self, name, clone)
        return clone

    def push(self, branch, old, new, start="main"):
        self.source.git("checkout", "-B", branch, start)
        self.source.commit("Change", "payments.py", (self.source.path / "payments.py").read_text().replace(old, new))
        self.source.git("checkout", "main")
        self.hosted.push(self.source, branch)

    def pull(self, branch, old, new, **options):
        self.push(branch, old, new, options.get("base", "main"))
        return self.hosted.pull(branch, f"Work on {branch}", **options)

    def report(self, *flags):
        counts = self.ci.json("import", "pulls", ".", *flags)
        return counts["open"], counts["reported"], counts["closed"]


@pytest.fixture
def shop(tmp_path, github, people):
    return HostedShop(tmp_path, github.repository(), copy.copy(people))


def from_a_fork(shop, number):
    shop.hosted.topics[number].pull["head"]["repo"] = {"full_name": "someone/fork"}


def test_an_agent_hears_of_a_pull_request_in_its_way_and_of_its_merge(tmp_path, hosted, people):
    shop = HostedShop(tmp_path, hosted, copy.copy(people))
    shop.ben.replace(SLOW, "timeout=90")
    assert collisions(shop.ben) == []
    number = shop.pull("quick-refunds", SLOW, HASTY, by=WRITER)
    objects = shop.ci.git("count-objects", "-v")

    assert shop.report("--dry-run") == shop.report("--yes") == (1, 1, 0)

    [brief] = told(shop.ben)
    assert f"and pull request #{number} by ana changed payments.py, line 13" in brief
    [found] = shop.ben.json("check", exits=1)["collisions"]
    assert (found["kind"], found["sessionId"], found["person"]) == ("CONFLICT", None, {"name": "ana"})
    assert found["pullRequest"]["url"] in brief
    assert (shop.report(), told(shop.ben), shop.ci.git("count-objects", "-v")) == ((1, 0, 0), [], objects)

    hosted.merge(number, "squash")
    assert shop.report() == (0, 0, 1)
    assert "rebase onto it" in told(shop.ben)[0]
    assert collisions(shop.ben) == []


def test_a_private_repository_is_fetched_with_the_token_alone(tmp_path, gitea, people):
    shop = HostedShop(tmp_path, gitea.repository(private=True), copy.copy(people))
    shop.pull("quick-refunds", SLOW, HASTY)
    assert shop.report("--yes") == (1, 1, 0)


def test_a_new_push_replaces_it_and_closing_ends_it(shop):
    number = shop.pull("quick-refunds", BUG, FIX)
    shop.report("--yes")
    shop.ben.replace(SLOW, "timeout=90")
    assert kinds(shop.ben) == ["NEARBY"]
    assert "pull request #1 by ana  charge" in shop.ben("work", "who", "payments.py")

    shop.push("quick-refunds", SLOW, HASTY)
    assert shop.report() == (1, 1, 0)
    assert "CONFLICT" in told(shop.ben)[0]

    shop.hosted.close(number)
    assert shop.report() == (0, 0, 1)
    assert "closed without merging" in told(shop.ben)[0]


@pytest.mark.parametrize("pull_request_first", [False, True])
def test_a_branch_and_its_pull_request_are_one_change(shop, pull_request_first):
    shop.pull("quick-refunds", SLOW, HASTY)
    shop.ana.git("switch", "--create", "quick-refunds")
    shop.ana.replace(SLOW, "timeout=2")
    shop.ben.replace(SLOW, "timeout=90")
    if pull_request_first:
        shop.report("--yes")
    assert collisions(shop.ana) == []
    assert collisions(shop.ben) == [("CONFLICT", "payments.py", shop.ana.session)]
    shop.report("--yes")
    assert len(told(shop.ben)) == 1
    assert shop.ben("work", "who", "payments.py").count("payments.py") == 1

    shop.ana.git("checkout", ".")
    assert collisions(shop.ana) == []
    assert collisions(shop.ben) == [("CONFLICT", "payments.py", None)]


def test_only_recent_ones_that_are_bound_for_the_default_branch_count(shop):
    shop.pull("first", SLOW, HASTY)
    shop.pull("stacked", HASTY, "timeout=5", base="first")
    shop.push("release", BUG, FIX)
    shop.pull("backport", SLOW, "timeout=7", base="release")
    stale = shop.pull("forgotten", SLOW, "timeout=8")
    shop.hosted.topics[stale].fields["updated_at"] = f"{datetime.now(UTC) - timedelta(days=45):%Y-%m-%dT%H:%M:%SZ}"

    assert shop.report("--yes") == (2, 2, 0)

    assert {work["branch"] for work in shop.ben.json("work", "list")["nodes"]} == {"first", "stacked"}
    assert shop.ben.json("work", "collisions")["nodes"] == []


def test_what_landed_since_the_clone_was_made_is_not_the_pull_requests(shop):
    shop.source.commit("Retry", "payments.py", PAYMENTS.replace(SLOW, HASTY))
    shop.hosted.push(shop.source, "main")
    shop.pull("charge-once", BUG, FIX)
    shop.report("--yes")
    assert shop.ben("work", "who", "payments.py") == "payments.py  pull request #1 by ana  charge (lines 6-6)"


def test_an_outsider_passes_for_nobody(shop, people):
    from_a_fork(shop, shop.pull("quick-refunds", SLOW, HASTY, by=OUTSIDER))
    people.admin("agent", "create", OUTSIDER)
    shop.report("--yes")
    shop.ben.git("switch", "--create", "quick-refunds")
    shop.ben.replace(SLOW, "timeout=90")

    [found] = shop.ben.json("check", exits=1)["collisions"]

    assert (found["person"], found["branch"], "by the outsider olga" in found["summary"]) == (None, None, True)


def test_it_has_the_repositorys_audience(shop, people):
    shop.pull("quick-refunds", SLOW, HASTY)
    for clone in (shop.ben, shop.cy):
        clone.replace(SLOW, "timeout=90")
        collisions(clone)

    shop.report("--team", "identity")

    assert (len(told(shop.ben)), told(shop.cy)) == (1, [])
    assert ["pull request" in each("work", "list") for each in (shop.ben, shop.cy, shop.ci)] == [True, False, False]
    assert shop.report() == (1, 0, 0)

    people.admin("import", "audience", shop.ci.root, "--team", "payments", "--yes")
    assert "pull request" not in shop.ben("work", "list") + shop.ben("work", "collisions")
    assert shop.report() == (1, 1, 0)
    assert (kinds(shop.ben), kinds(shop.cy)) == (["NEARBY"], ["CONFLICT", "NEARBY"])


def test_it_keeps_the_audience_that_the_repository_had_at_a_former_address(shop, people, tmp_path):
    former = Repository(tmp_path / "former", "https://git.example.com/old/shop.git")
    former.commit("Take payments", "payments.py", PAYMENTS)
    people.admin("import", "git", former.path, "--team", "identity")
    (shop.ci.root / ".mycelium-remotes").write_text(f"git.example.com/old/shop\n{shop.hosted.url}\n")
    shop.pull("quick-refunds", SLOW, HASTY)

    assert shop.report("--yes") == (1, 1, 0)

    assert ["pull request" in each("work", "list") for each in (shop.ben, shop.cy)] == [True, False]


def test_it_says_what_it_lacks(shop):
    shop.ben.shell.environment |= shop.hosted.environment()
    assert "admin's key" in shop.ben.error("import", "pulls", ".", "--yes")
    assert "GH_TOKEN" in shop.cy.error("import", "pulls", ".", "--yes")
