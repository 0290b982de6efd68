import asyncio
import io
import json
import signal
import sys
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest
from rich.console import Console

from mycelium.adapters.client import Client
from mycelium.adapters.llm import ChatModel
from mycelium.graph import Unscoped
from mycelium.seed.company import HUMAN, load, read_company
from mycelium.seed.fleet import Fleet, FleetError, require_demo_admin, task_steps
from mycelium.seed.fleet.missions import alternatives
from mycelium.seed.fleet.replies import Responder
from mycelium.seed.fleet.roster import read_roster
from mycelium.seed.story import play
from tests.cli.shell import bare, running
from tests.support.scripted_model import ScriptedModel, completion
from tests.support.servers import OPERATOR_KEY, eventually, threaded_server

NODES = Unscoped("test.nodes", "MATCH (n) RETURN labels(n)[0] AS kind, count(n) AS count")
EDGES = Unscoped("test.edges", "MATCH ()-[e]->() RETURN type(e) AS kind, count(e) AS count")
LONG = timedelta(days=31)


class Watched(Fleet):
    def __init__(self, admin, **options):
        self.lines, self.warnings = [], []
        super().__init__(admin, report=self.lines.append, warn=self.warnings.append, **options)

    async def play(self, rounds):
        for _ in range(rounds):
            await self.play_round()

    async def save_twice(self, name):
        """By the dice, an agent first repeats a task after some fifty rounds."""
        self._agents[name].steps = ["save", "save"]
        for _ in range(2):
            await task_steps.step(self._agents[name], self._rng, [], [])

    @property
    def verbs(self):
        return Counter(line.split()[1].rstrip(":") for line in self.lines)


async def census(server):
    async def count():
        janitor = await server.registry.janitor("larkspoke")
        counts = {row["kind"]: row["count"] for query in (NODES, EDGES) for row in await janitor.read(query)}
        counts.pop("PhrasingRemoval", None)  # A log of bounded length, which is too long to fill here.
        return counts

    return await server.run(count())


async def age(server):
    """A sweep closes what was open, and the news of that has to age too."""
    for _ in range(3):
        await server.later(LONG, "larkspoke")


async def history(admin):
    memories = (await admin.memories(first=500)).nodes
    return {m.external_id: (m.status, m.solution, m.superseded_by) for m in memories if m.external_id}


async def replies(client, room):
    document = "query($room: String!) { room(name: $room) { messages { nodes { text replyToId author { name } } } } }"
    messages = (await client.execute(document, {"room": room}))["room"]["messages"]["nodes"]
    return [(m["author"]["name"], m["text"]) for m in messages if m["replyToId"]]


def test_the_roster_is_ten_engineers_of_five_teams():
    company = read_company()
    assignments = read_roster(company).assignments
    assert len(assignments) == 10
    assert HUMAN not in assignments
    assert all(set(team.people) & set(assignments) for team in company.teams)
    assert {work.component for all in assignments.values() for work in all} <= set(company.components)


@pytest.mark.parametrize(
    ("mission", "options"),
    [
        ("@mateo @priya decide: Postgres or Redis?", [["Postgres", "Redis"]]),
        ("Should we keep sessions in Postgres or Redis for the new API, @wei?", [["Postgres", "Redis"]]),
        ("Use Kafka, NATS or SQS, and ship on Monday or Friday.", [["Kafka", "NATS", "SQS"], ["Monday", "Friday"]]),
        ("Choose between a feature flag and a big release", [["feature flag", "big release"]]),
        ("REST vs. gRPC", [["REST", "gRPC"]]),
        ("Make checkout faster. Or or or ?", []),
        ("redis or Redis", []),
    ],
)
def test_a_missions_own_words_give_its_options(mission, options):
    assert [issue["options"] for issue in alternatives(mission)] == options


async def test_a_room_gets_replies_an_agreement_and_work_with_something_left_for_the_person(operator):
    demo = await load(operator)
    person, fleet = demo.members[HUMAN], Watched(demo.admin)
    await fleet.play(1)
    await person.create_agent("scout")
    await person.create_room("cache", visibility="PRIVATE")
    for name in ("scout", "mateo", "wei"):
        await person.add_room_member("cache", name)
    await person.post_message("cache", "@scout why do locks stop reporting after 49.7 days of uptime?")
    await person.post_message("cache", "@mateo can billing refund part of a ride?")
    await person.post_message("cache", "@wei how long should sourdough prove?")
    talks = await person.start_mission("cache", "@mateo @scout keep fare quotes in Postgres or Redis?")
    await fleet.play(2)
    said = dict(await replies(person, "cache"))
    assert said["scout"].startswith("From oksana's")
    assert said["mateo"].startswith("Yes, once partial refunds land")
    assert said["wei"].startswith("I don't know")
    assert (await person.negotiation(talks.id)).state != "AGREED"

    # It is abandoned in mid-negotiation, as if killed.
    resumed = Watched(demo.admin)
    await resumed.run(pace=0, rounds=6)
    assert (await person.negotiation(talks.id)).issues[0].options == ["Postgres", "Redis"]
    again = Watched(demo.admin)
    await again.run(pace=0, rounds=12)
    tasks = (await person.room("cache")).plan.tasks
    assert [(bool(task.owner), task.done) for task in tasks] == [(False, False), (True, True), (True, True)]
    assert len(await replies(person, "cache")) == 3
    assert (await person.works()).nodes == (await person.collisions()).nodes == []
    assert fleet.warnings == resumed.warnings == again.warnings == []


async def test_a_model_words_the_replies_and_issues_and_may_fail(operator):
    demo = await load(operator)
    person = demo.members[HUMAN]
    await person.create_room("worded")
    raised = json.dumps([{"name": "Cache for", "options": ["a minute", "an hour"]}])
    with ScriptedModel("It wraps around, @wei.", raised, "UNKNOWN", (400, "no")) as model:
        fleet = Watched(demo.admin, model=ChatModel(model.url, "scripted"))
        await person.post_message("worded", "@ingrid why do locks stop reporting after 49.7 days of uptime?")
        talks = await person.start_mission("worded", "@ingrid @yusuf speed up quotes", protocol="alternating")
        await person.post_message("worded", "@yusuf does deploy-pipeline retry an index build that fails?")
        await person.post_message("worded", "@yusuf again: does deploy-pipeline retry an index build that fails?")
        await fleet.run(pace=0, rounds=7)
    said = [text for _, text in await replies(person, "worded")]
    assert sorted(text[:12] for text in said) == ["I don't know", "It wraps aro", "Once. It dro"]
    assert 'author="oksana"' in model.prompts[0]
    assert "Partition the audit log" in model.prompts[0]
    assert all(warning.startswith("Going on without the model") for warning in fleet.warnings)
    talks = await person.negotiation(talks.id)
    assert (talks.state, talks.issues[0].name) == ("AGREED", "Cache for")


async def test_a_cut_reply_is_named_and_not_used():
    warnings = []
    with ScriptedModel(completion('[{"name": "Cache for", "options": ["a", "b"]}], and', "length")) as model:
        issues = await Responder(ChatModel(model.url, "scripted"), warnings.append).decisions("Speed up quotes")
    assert issues == await Responder(None, warnings.append).decisions("Speed up quotes")
    assert ["cut off at its length limit" in warning for warning in warnings] == [True]


def test_the_command_refuses_another_org(admin):
    assert "only in the fictional company" in admin.error("fleet", "--rounds", 1)["message"]
    assert not admin.json("session", "list")["nodes"]


async def test_a_members_key_is_refused(operator):
    with pytest.raises(FleetError, match="needs an admin's key"):
        await require_demo_admin((await load(operator)).members["wei"])


async def test_the_command_outlives_a_server_restart_and_ends_its_sessions_on_ctrl_c(tmp_path):
    command = [sys.executable, "-P", "-m", "mycelium", "fleet", "--load", "--pace", "0.2"]
    pipe = asyncio.subprocess.PIPE
    first = threaded_server(tmp_path / "data")
    url = first.__enter__().url
    environment = bare(tmp_path, url, operator_key=OPERATOR_KEY)
    async with running(*command, env=environment, stdout=pipe, stderr=pipe) as process, asyncio.timeout(90):
        try:
            key = (await process.stdout.readline()).decode().split("#key=")[1]
            while b" asks " not in await process.stdout.readuntil():
                pass
        finally:
            first.__exit__(None, None, None)
        assert b"Waiting for the server" in await process.stderr.readline()
        with threaded_server(tmp_path / "data", port=int(url.rsplit(":", 1)[1])):
            async with Client(url, key) as admin:
                [last] = (await admin.activity(first=1)).nodes

                async def goes_on():
                    return (await admin.activity(first=1)).nodes != [last]

                await eventually(goes_on)
                assert [session.simulated for session in (await admin.sessions()).nodes] == [True] * 10
                process.send_signal(signal.SIGINT)
                assert await process.wait() == 130
                assert not (await admin.sessions()).nodes


@pytest.mark.long
async def test_the_fleet_does_everything_follows_its_seed_and_leaves_no_more_behind_as_it_goes_on(tmp_path):
    with threaded_server(tmp_path) as server:
        async with Client(server.url, OPERATOR_KEY) as operator:
            demo = await load(operator)
            loaded = await history(demo.admin)
            await Watched(demo.admin).run(pace=0, rounds=1)
            await age(server)
            at_rest = await census(server)

            fleet = Watched(demo.admin, seed=1)
            await fleet.play(1)
            collisions = (await demo.admin.collisions()).nodes
            assert sorted(each.kind for each in collisions) == ["BREAKS", *["CONFLICT"] * 4]
            assert {each.findings[0].symbol for each in collisions} == {None, "refund", "positions_near"}
            await fleet.play(29)
            assert "COLLISION_ENDED" in {each.kind for each in (await demo.admin.activity(first=100)).nodes}
            await fleet.save_twice("wei")
            did = "starts reuses asks answers does announces collides opens states accepts claims finishes saves"
            assert {*did.split(), "finds"} <= set(fleet.verbs)
            assert fleet.verbs["starts"] > 10
            assert (await demo.members[HUMAN].questions(for_me=True)).nodes
            assert await history(demo.admin) == loaded
            busy = await census(server)
            assert all(
                busy[kind] > at_rest.get(kind, 0) for kind in ("Question", "Memory", "Outcome", "Message", "Work")
            )

            await age(server)
            await fleet.play(3)
            assert (await demo.admin.sessions()).total_count == 10
            await fleet.leave()
            await age(server)
            # A file is one node however often it is touched.
            assert await census(server) | {"File": 0} == at_rest | {"File": 0}

            again = Watched((await load(operator)).admin, seed=1)
            await again.run(pace=0, rounds=12)
            assert again.lines == fleet.lines[: len(again.lines)]
            other = Watched(demo.admin, seed=2)
            await other.play(3)
            assert other.lines != fleet.lines[: len(other.lines)]
            assert fleet.warnings == again.warnings == other.warnings == []
            assert (await census(server))["Key"] == at_rest["Key"]

            [question, *_] = (await demo.members[HUMAN].questions(for_me=True)).nodes
            await demo.members[HUMAN].answer(None, question.id, "The city's own, as its permit says.")
            await play(demo, Console(file=io.StringIO()))
            await age(server)
            assert (await demo.admin.question(question.id)).answers[-1].memory.author.name == HUMAN


async def test_a_cancellation_that_a_request_swallows_still_stops_the_fleet(operator):
    class Swallowing(Fleet):
        async def play_round(self):
            self.rounds += 1
            asyncio.current_task().cancel()
            with suppress(asyncio.CancelledError):
                await asyncio.sleep(0)

    fleet = Swallowing(operator, warn=print)
    await asyncio.wait([running := asyncio.create_task(fleet.run(pace=0, rounds=3))])
    assert (running.cancelled(), fleet.rounds) == (True, 1)
