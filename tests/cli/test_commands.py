"""The commands, against a real server."""

import gzip
import json
import os
import pty
import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import graphql
import pytest

from mycelium.adapters.client import Client
from mycelium.adapters.client.connection import Connection
from mycelium.resolvers.root import schema
from tests.cli.shell import bare, check_librarian, examples, running
from tests.code.shop import HASTY, SLOW, Shop
from tests.code.test_hooks import fail_try_and_fix
from tests.forge.test_open_pulls import HostedShop
from tests.support.company import DEPENDENCIES, TEAMS, team
from tests.support.loopback import serving
from tests.support.servers import eventually

TWICE = "Customers are charged twice when a payment is retried"
ONLY_FOR_HOOKS = {"mutation.saveDraft"}
"""A draft records a failure and the edits that cured it, which only hooks see. A person would use `remember`."""
ONLY_FOR_RELAY = {"query.node", "query.nodes"}
ONLY_WITH_A_FORGE = {"mutation.explainImports"}
"""`import git` sends it, in tests/importers/test_discussions.py."""


@pytest.fixture
def reached(monkeypatch):
    """The root fields that the server has answered. A stream is ended after its first result."""
    fields, execute, subscribe = set(), Connection.execute, Connection.subscribe

    def note(document):
        operation = graphql.parse(document).definitions[0]
        fields.update(f"{operation.operation.value}.{f.name.value}" for f in operation.selection_set.selections)

    async def executing(self, document, variables=None):
        data = await execute(self, document, variables)
        note(document)
        return data

    async def subscribing(self, document, variables=None):
        stream = subscribe(self, document, variables)
        first = await anext(stream)
        await stream.aclose()
        note(document)
        yield first

    monkeypatch.setattr(Connection, "execute", executing)
    monkeypatch.setattr(Connection, "subscribe", subscribing)
    return fields


def tour_org(admin, ana, ben, cy):
    spec = json.dumps(
        {"teams": [*TEAMS, team("data", ["lake"], ["flo"])], "dependencies": DEPENDENCIES, "people": ["ci"]}
    )
    assert "person ci: added" in admin("org", "preview", "-", input=spec)
    assert "lake" in admin("org", "apply", "-", "--yes", input=spec)
    assert "gus" in admin("org", "change", "-", "--yes", input="people: [{name: gus, add: true, teams: [data]}]")
    assert "data\n  people: flo, gus\n  components: lake" in ana("org", "show")
    assert "gus" in admin("org", "history")
    assert "No differences." in admin("org", "preview", "-", input=admin("org", "spec"))
    assert "require ci evidence: yes" in admin("org", "set-policy", "--require-ci-evidence")
    assert "changeOrg" in admin("org", "receipts", "--accepted")
    assert '"team.joined"' in admin("org", "export-receipts", "--target", "gus")
    assert "person: ana" in ana("whoami")
    spare = admin.json("key", "create", "flo", "--role", "viewer", "--expires", "2099-01-01")
    assert re.search(f"{spare['keyId']}  flo  VIEWER  made: .*  by: org-admin", admin("key", "list"))
    assert ana.with_key(spare["key"]).json("whoami")["keyId"] == spare["keyId"]
    admin("key", "create", "gus", "--expires", "90d")
    expiry = datetime.fromisoformat(admin.json("key", "list")["nodes"][0]["expiresAt"])
    assert (expiry - datetime.now(UTC)).days == 89
    assert spare["keyId"] not in admin("key", "stale", "--unused-for-days", "7")
    assert "person: flo" in ana.with_key(admin("key", "rotate", spare["keyId"]))("whoami")
    admin("key", "revoke", spare["keyId"], "--yes")
    assert "what was private to them is erased" in admin("org", "retire", "gus", "--erase", "--yes")
    assert ana.with_key(spare["key"]).error("whoami")["exitCode"] == 5


def tour_slack(admin, ana, ben, cy):
    assert "xoxb-" in admin.error("slack", "connect", input="a password\n")["message"]
    assert "MYCELIUM_PUBLIC_URL" in admin("slack", "connect", input="xoxb-1-made-up\n")
    ana("slack", "off")
    assert "Your messages: off" in ana("slack", "status")
    ana("slack", "on")
    admin("slack", "disconnect", "--yes")
    assert ana.json("slack", "status").items() >= {"state": "OFF", "enabledForMe": True}.items()


def tour_sso(admin, ana, ben, cy):
    """Without a provider. tests/sso has one."""
    assert admin.error("sso", "show")["exitCode"] == 1
    assert "--issuer" in admin.error("sso", "set", "--optional")["message"]
    assert admin.json("sso", "accounts")["nodes"] == []
    assert admin("sso", "unlink", "ana", "--yes") == "Unlinked."
    assert "off" in admin("sso", "remove", "--yes")


def tour_import_and_export(admin, ana, ben, cy):
    Path("note.md").write_text("# Queue jobs in Redis\n\nUse streams.")
    Path("old.md").write_text("# Queue jobs in files\nStatus: superseded by note.md\n\nUse a folder.")
    assert "Imported 2 new memories, 1 superseded" in admin("import", "notes", ".", "--team", "identity")
    Path("old.md").unlink()
    assert "1 retired" in admin("import", "notes", ".")
    assert "for the team identity" in admin("import", "repositories")
    assert "for the whole org" in admin("import", "audience", ".", "--visibility", "org", "--yes")
    admin("export", "org.jsonl")
    admin("export", "org.jsonl.gz")
    assert gzip.decompress(Path("org.jsonl.gz").read_bytes())[:50] == Path("org.jsonl").read_bytes()[:50]
    moved = admin.with_key(admin("restore", "org.jsonl", "--slug", "moved"))
    assert "Use streams." in moved("recall", "Queue jobs in Redis")
    Path("cut.jsonl").write_text("".join(Path("org.jsonl").read_text().splitlines(keepends=True)[:-1]))
    assert admin.error("restore", "cut.jsonl", "--slug", "cut")["exitCode"] == 2
    assert "org: sandbox" in admin.with_key(admin("org", "copy", "sandbox"))("whoami")
    admin("org", "delete", "sandbox", "--yes")


def tour_memory(admin, ana, ben, cy):
    old = ana.json("remember", TWICE, "Retry less.", "--component", "billing", "--effort-minutes", 90)["id"]
    new = ana.json("remember", TWICE, "-", "--dead-end", "A longer timeout", input="Send an idempotency key.")["id"]
    rival = ben.json("remember", TWICE, "Lock the row.", "--supersedes", new)["id"]
    assert new in ana("memory", "dismiss", new, rival)
    assert old in ana("memory", "supersede", old, new, "--reason", "It only hid it.")
    assert rival in ben("memory", "build-on", rival, new)
    assert new in cy("memory", "outcome", new, "--worked")
    assert "DEAD_END  A longer timeout" in cy("recall", "a retried payment is charged twice")
    assert "idempotency key" in cy("recall", TWICE, "--token-budget", 500)
    assert "<mycelium" in cy("recall", TWICE, "--brief")
    assert "<mycelium" in cy("recall", TWICE, "--brief", "--component", "auth")
    assert "nowhere" in cy.error("recall", TWICE, "--brief", "--component", "nowhere")["message"]
    ben("memory", "amend", rival, "--solution", "Lock the order.")
    assert "solution: Lock the order." in cy("memory", "show", rival)
    assert "A longer timeout" in cy("memory", "lessons", new)
    flag = cy.json("memory", "flag", rival, "It deadlocks.")["id"]
    assert flag in admin("memory", "flags")
    assert "Removed" in admin("memory", "resolve", flag, "--resolution", "Removed")
    ben("memory", "forget", rival, "--yes")
    assert rival not in ana("memory", "list")
    past = "memories: [{externalId: T-1, author: ana, problem: Slow login, solution: Cache., attempts: 4}]"
    assert admin("import", "memories", "-", input=past).startswith("Imported 1 of 1.")
    wanted = ("--status", "claimed", "--kind", "fix", "--author", "ana", "--freshness", "no_anchors", "--since", "1h")
    assert "Slow login" in ben("memory", "list", *wanted, "--first", "1")
    assert "Slow login" not in ben("memory", "list", "--order", "oldest_first", "--first", "1")
    assert ben.json("memory", "list", *wanted, "--file", "login.py")["totalCount"] == 0
    attempt = ana.json("attempt", "record", "Speed up search", "More threads", "--failed")["id"]
    assert attempt in ben("attempt", "list", "--result", "failed")
    assert "More threads" in ben("attempt", "show", attempt)
    ana("attempt", "forget", attempt, "--yes")
    assert "ana" in ben("brain", "experts", TWICE)
    assert "Slow login" in admin("brain", "at-risk")
    assert "held by ana" in admin("brain", "risk-by-component")
    assert "Slow login" in admin("brain", "if-left", "ana")
    assert "reuses: 1" in admin("brain", "savings", "--since", "7d")
    assert "1 reuses" in admin("brain", "savings", "--by-team")
    assert "payments from identity" in admin("brain", "learning")
    assert admin.json("brain", "gaps") == []


def tour_coordination(admin, ana, ben, cy):
    billing = cy("session", "start", "Rework invoices", "--component", "billing")
    assert "Tax" in cy("session", "heartbeat", "--task", "Tax rules", "--session", billing)
    assert billing in ana("session", "list")
    assert "components: billing" in ana("session", "show", billing)
    assert "billing" in ana("notice", "impact", "auth")
    notice = ana.json("announce", "auth", "Tokens get shorter.", "--severity", "breaking")["id"]
    assert notice in ben("notice", "list")
    assert billing in ben("notice", "show", notice)
    assert "Tokens get shorter." in cy("inbox", "--follow", "--session", billing)
    assert "Tokens get shorter." in cy("notification", "list")
    cy("notification", "clear", "--all")
    ben("notice", "acknowledge", notice)
    assert "cy" in ana("notice", "recipients", notice)
    ana("session", "overlaps", "--all", "--mine")
    cy("acknowledge", cy.json("inbox", "--session", billing)["cursor"], "--session", billing)
    ana("notice", "end", notice)
    question = ana.json("ask", "Which currency does billing round in?", "--component", "billing")["id"]
    assert question in cy("question", "list", "--for-me")
    agent = ana("session", "start", "A later agent, which must not take the command line's answer")
    cy("answer", question, "In euros.")
    assert "In euros." in ana("inbox")
    ana("session", "end", "--session", agent)
    assert "answer: In euros." in ana("question", "show", question)
    again = ben.json("ask", "Which currency does billing round in?")
    assert again["state"] == "ANSWERED_FROM_MEMORY"
    assert "ROUTED" in ben("question", "escalate", again["id"])
    lease = ana.json("lease", "claim", "src/**")["lease"]["id"]
    assert lease in ben("lease", "claim", "src/a.py", exits=1)
    assert lease in ben("lease", "list")
    ana("lease", "release", lease)
    cy("session", "end", "--session", billing)
    first, second = (
        ana.json("handoff", "offer", f"Part {n}", "--to-person", "cy", "--next-step", "Test")["id"] for n in (1, 2)
    )
    assert "HandoffOffered" in cy("waiting")
    assert "CANCELLED" in ana("handoff", "cancel", first)
    assert second in cy("handoff", "list", "--for-me")
    assert "next steps: Test" in cy("handoff", "show", second)
    assert "ACCEPTED" in cy("handoff", "accept", second)
    assert "HANDOFF_ACCEPTED" in ben("activity")
    accepted = ben.json("activity", "--kind", "handoff_accepted", "--since", "1h", "--order", "oldest_first")
    assert {item["kind"] for item in accepted["nodes"]} == {"HANDOFF_ACCEPTED"}


def tour_work(shop):
    shop.ben.git("switch", "--create", "quick-refunds")
    shop.ben.replace(SLOW, HASTY)
    shop.ben.write("notes.txt", "Refunds are quick now.\n")
    shop.ben("check", "--session", shop.ben("session", "start", "Refund faster"))
    assert re.fullmatch(r"work_\w+  ben on quick-refunds  \S+  notes.txt, payments.py", shop.cy("work", "list"))
    assert shop.cy("work", "who", "./payments.py") == "payments.py  ben on quick-refunds  refund (lines 13-13)"
    assert shop.ben("work", "who", "payments.py") == "Nobody else."
    shop.cy.replace(SLOW, "timeout=90")
    check = "check", "--session", shop.cy("session", "start", "Wait for the gateway")
    shop.cy(*check, exits=1)
    assert "CONFLICT in refund: cy on main changed payments.py, line 13" in shop.ana("work", "collisions")
    shop.ben.land()
    shop.cy.git("fetch")
    assert shop.cy("work", "who", "payments.py") == "Nobody else."
    shop.cy(*check)
    assert shop.ana.json("work", "collisions")["nodes"] == []


def tour_rooms(admin, ana, ben, cy):
    ana("room", "create", "launch", "--mission", "Ship it")
    assert "Ship it" in ben("room", "list")
    ana("room", "join", "launch")
    ben("room", "join", "launch", "--role", "reviewer")
    assert "cy" in ana("room", "add", "launch", "cy")
    ana("room", "remove", "launch", "cy", "--yes")
    assert "members:\n  ana\n  ben  reviewer" in ana("room", "show", "launch")
    cursor = ana.json("activity")["nodes"][0]["cursor"]
    ana("room", "post", "launch", "Hello")
    assert "text: Hello" in ben("room", "messages", "launch")
    assert "Hello" in ben("room", "watch", "launch", "--after", cursor)
    assert "Hello" in ben("activity", "--follow", "--after", cursor)
    assert "role: MEMBER" in ana.with_key(ana("agent", "create", "scribe"))("whoami")

    ana("note", "write", "launch", "decisions/db", "Use Postgres.")
    assert "v2" in ben("note", "write", "launch", "decisions/db", "Use Postgres 16.", "--expected-version", 1)
    assert ana("note", "read", "launch", "decisions/db") == "Use Postgres 16."
    assert "decisions/db" in ana("note", "list", "launch")
    assert "decisions/db" in ana("note", "search", "launch", "Postgres")
    assert "v1  ana" in ana("note", "history", "launch", "decisions/db")
    assert "Use Postgres 16." in ana("room", "catch-up", "launch")
    ana("note", "delete", "launch", "decisions/db", "--yes")

    talks = ana.json("negotiate", "mission", "launch", "@ana @ben pick a queue")["id"]
    ana("negotiate", "raise", talks, "--issue", "queue=kafka,sqs")
    ben("negotiate", "raise", talks)
    ana("negotiate", "prefer", talks, "queue=kafka,sqs", "--ruled-out", "queue=sqs")
    proposal = ben.json("negotiate", "prefer", talks, "queue=kafka,sqs")["proposal"]["id"]
    ana("negotiate", "accept", talks, proposal)
    ben("negotiate", "delegate", talks)
    assert "agreement: queue = kafka" in ana("negotiate", "show", talks)
    assert talks in ana("negotiate", "list")
    assert "alternating" in ana("negotiate", "protocols")
    task = ana.json("plan", "show", "launch")["tasks"][0]["id"]
    assert task in ana("plan", "show", "launch")
    assert task in ana("plan", "list", "launch", "--with-open-tasks")
    assert "claimed by: ana" in ana("plan", "claim", task)
    assert task in ana("plan", "open-tasks")
    assert "claimed by" not in ana("plan", "release", task)
    assert "done: yes" in ana("plan", "complete", task)
    assert ana.json("plan", "reopen", task)["done"] is False

    agenda = ["--topic", "Region", "--issue", "region=eu,us", "--protocol", "alternating"]
    talks = ana.json("negotiate", "open", "--room", "launch", *agenda)
    first, second = (ana, ben) if talks["awaitingSeats"][0]["person"]["name"] == "ana" else (ben, ana)
    proposal = first.json("negotiate", "propose", talks["id"], "region=eu")["proposal"]["id"]
    proposal = second.json("negotiate", "propose", talks["id"], "region=us", "--proposal", proposal)["proposal"]["id"]
    assert "Too far" in first("negotiate", "reject", talks["id"], proposal, "--reason", "Too far")
    assert [each["id"] for each in ana.json("negotiate", "list", "--open-only")["nodes"]] == [talks["id"]]


def tour_code(shop):
    fix = shop.ana.json("remember", "A refund times out", "Wait for less.")["id"]
    assert "no changes" in shop.ana.error("memory", "anchor", fix)
    shop.ana.replace(SLOW, HASTY)
    assert fix in shop.ana("memory", "anchor", fix)
    shop.ana.land("Fix refunds that hang\n\nThe gateway holds a connection open when it is busy, so we must retry.")
    shop.ana.replace(HASTY, SLOW)
    assert fix in shop.ana("check", exits=1)
    [given] = shop.ana.json("warning", "list", "--mine", "--no-overridden")["nodes"]
    assert "Overridden: Too eager" in shop.ana("warning", "override", given["id"], "Too eager")
    assert "payments.py  memories: 1" in shop.ana("file", "list", given["project"], "--path-contains", "PAY")
    assert f"ana overrode {fix}: Too eager" in shop.ana("file", "overrides", given["project"], "payments.py")
    assert "overrode" in shop.ana("check", "--override", fix, "--reason", "It flooded the gateway.")
    shop.report_default_branch()

    for clone, words in [(shop.ben, ["discard"]), (shop.cy, ["complete", "Send an idempotency key."])]:
        fail_try_and_fix(clone)
        [draft] = clone.json("draft", "list")["nodes"]
        assert "DuplicateCharge" in clone("draft", "show", draft["id"])
        clone("draft", words[0], draft["id"], *words[1:])
        assert clone.json("draft", "list")["nodes"] == []


def tour_pull_requests(shop):
    number = shop.pull("quick-refunds", SLOW, HASTY)
    assert shop.ci("import", "pulls", ".", "--yes") == "1 in flight, 1 new or changed, 0 closed."
    shop.hosted.close(number)
    assert shop.ci("import", "pulls", ".") == "0 in flight, 0 new or changed, 1 closed."


def test_every_root_field_is_reached_by_a_command(reached, people, github, tmp_path_factory):
    for tour in (tour_org, tour_sso, tour_memory, tour_coordination, tour_rooms, tour_slack, tour_import_and_export):
        tour(**vars(people))
    tour_work(Shop(tmp_path_factory.mktemp("work"), people))
    tour_code(Shop(tmp_path_factory.mktemp("code"), people))
    tour_pull_requests(HostedShop(tmp_path_factory.mktemp("pulls"), github.repository(), people))
    roots = {kind: schema._schema.get_type(kind.title()) for kind in ("query", "mutation", "subscription")}
    fields = {f"{kind}.{field}" for kind, root in roots.items() for field in root.fields}
    assert reached == fields - ONLY_FOR_HOOKS - ONLY_FOR_RELAY - ONLY_WITH_A_FORGE


def test_login_checks_the_key_and_logout_forgets_it(shell, people):
    assert shell.error("login", input="wrong\n")["exitCode"] == 5
    assert "No key" in shell.error("whoami")["message"]
    assert shell("login", input=f"{people.ana.key}\n") == f"Logged in to {shell.url} as ana (MEMBER)."
    assert shell.json("whoami")["person"]["name"] == "ana"
    assert people.ben.json("whoami")["person"]["name"] == "ben"
    shell("logout")
    assert "No key" in shell.error("whoami")["message"]


def test_a_saved_key_goes_only_to_its_own_server(shell, people, monkeypatch):
    shell("login", "--key", people.ana.key)
    monkeypatch.setattr(os, "environ", {"HOME": str(shell.home)})
    assert (Client().url, Client().key, Client(shell.url).key) == (shell.url, people.ana.key, people.ana.key)
    assert Client(f"{shell.url}/elsewhere").key == ""


def test_mistakes_are_bad_input_and_name_their_cause(people):
    for words, given, cause in [
        (["remember", "A", "B", "--component", "nope"], None, "nope"),
        (["remember", "-", "-"], "A", "Only one"),
        (["remember", "A", "B", "--expires", "soon"], None, "2030-01-31"),
        (["recall"], None, "Missing"),
        (["recall", "A", "--nope"], None, "--nope"),
        (["room", "show", "nope"], None, "no room nope"),
        (["session", "list", "--team", "nope"], None, "nope"),
        (["org", "preview", "absent.yaml"], None, "Cannot read"),
        (["org", "preview", "-"], "teams: [", "neither JSON nor YAML"),
        (["org", "preview", "-"], "[]", "mapping"),
        (["org", "preview", "-"], "{}", "list of teams"),
        (["org", "preview", "-"], "teams: [{nme: a}]", "nme"),
        (["org", "apply", "-", "--yes"], "teams: []\ndependences: []", "dependences"),
        (["import", "memories", "-"], "memories:\n- problem: A\n  solution: a\n  problem: B", "Line 4 gives 'problem'"),
        (["org", "change", "-", "--yes"], '{\n\t"teams": [],\n\t"teams": []}', 'duplicate key "teams" at line 3'),
        (["org", "change", "-", "--yes"], '{"teams": [{"name": "a"}], "teams": []}', "'teams' twice"),
        (["negotiate", "propose", "id", "kafka"], None, "ISSUE=OPTION"),
        (["inbox", "--exec", "no-such-program"], None, "no-such-program"),
    ]:
        error = (people.admin if words[0] == "org" else people.ana).error(*words, input=given)
        assert (error["exitCode"], cause in error["message"]) == (2, True), error
    assert people.ana.error("remember", "A", "B", "--component", "nope")["errors"][0]["path"] == ["components", "0"]


def test_a_large_import_that_stops_says_how_far_it_got(people):
    items = [{"externalId": str(n), "author": "ana", "problem": f"Case {n}", "solution": "x"} for n in range(501)]
    items[25]["problem"] = " "
    ran = people.admin.run("import", "memories", "-", input=json.dumps({"memories": items}))
    assert ran.exit_code
    assert "The first 20 are stored" in ran.stderr
    assert "Case 19" in people.admin("memory", "list")


def test_stored_text_is_shown_as_text(people):
    text = "[bold]{id}[/nope] \x1b]0;title\x07\x1b[31mred"
    memory = people.ana.json("remember", text, f"{text}\nauthor: ben")["id"]
    for words in (["memory", "list"], ["memory", "show", memory], ["recall", text]):
        shown = people.ben(*words)
        assert "[bold]{id}[/nope] red" in shown
        assert "\x1b" not in shown
        assert "\nauthor: ben" not in shown


def test_naming_a_team_keeps_a_memory_in_it(people):
    assert people.ana.json("remember", "A", "B", "--team", "identity")["visibility"] == "TEAM"


def test_nothing_is_erased_without_consent(people):
    ana = people.ana
    memory = ana.json("remember", TWICE, "Retry less.")["id"]
    assert TWICE in ana("memory", "forget", memory, "--dry-run", "--yes")
    assert "--yes" in ana.error("memory", "forget", memory, input="y\n")["message"]
    for reply, exits, left in [(b"n\n", 1, 1), (b"y\n", 0, 0)]:
        keyboard, terminal = pty.openpty()
        os.write(keyboard, reply)
        ran = subprocess.run(["mycelium", "memory", "forget", memory], stdin=terminal, env=ana.environment)
        os.close(keyboard), os.close(terminal)
        assert (ran.returncode, ana.json("memory", "list")["totalCount"]) == (exits, left)


def test_commands_share_one_session_for_each_person_and_repository(people, monkeypatch, tmp_path):
    for name in ("api", "web"):
        subprocess.run(["git", "init", "-q", name], cwd=tmp_path, env=people.ana.environment, check=True)
        monkeypatch.chdir(tmp_path / name)
        for person in (people.ana, people.ben, people.cy, people.ana):
            assert person("inbox") == ""
    assert people.ana.json("session", "list")["totalCount"] == 6
    assert "OVERLAP" not in people.ana("activity")


def test_exec_acknowledges_only_what_the_handler_took(people, tmp_path):
    ana, ben = people.ana, people.ben
    ana("room", "create", "launch")
    for text in ("one", "two $(touch pwned)", "three"):
        ana("room", "post", "launch", f"@ben {text}")
    script = """
import json, sys
event = json.load(sys.stdin)
text = event.get("message", {}).get("text", "")
print(text, file=open("seen", "a"))
sys.exit(sys.argv[1] in text)
"""
    ben("inbox", "--exec", shlex.join([sys.executable, "-c", script, "two"]), exits=1)
    ben("inbox", "--exec", shlex.join([sys.executable, "-c", script, "never"]))
    assert (tmp_path / "seen").read_text().strip().splitlines() == [
        f"@ben {text}" for text in ("one", "two $(touch pwned)", "two $(touch pwned)", "three")
    ]
    assert ben("inbox") == ""


def test_ask_waits_for_the_answer(people):
    ana, cy = people.ana, people.cy
    session = cy("session", "start", "Rework invoices", "--component", "billing")
    assert "ROUTED" in ana("ask", "Is the ledger sharded?", "--component", "billing", "--wait-seconds", 0, exits=3)
    cy("inbox", "--acknowledge", "--session", session)
    asking = [
        "mycelium",
        "ask",
        "Which currency does billing round in?",
        "--component",
        "billing",
        "--wait-seconds",
        "60",
    ]
    with subprocess.Popen(asking, env=ana.environment, stdout=subprocess.PIPE, text=True) as asker:
        following = ["mycelium", "inbox", "--follow", "--json", "--session", session]
        with subprocess.Popen(following, env=cy.environment, stdout=subprocess.PIPE, text=True) as follower:
            event = json.loads(follower.stdout.readline())
            follower.terminate()
        cy("answer", event["question"]["id"], "In euros.")
        assert "answer: In euros." in asker.stdout.read()
    assert (asker.returncode, follower.returncode) == (0, 130)


def test_the_commands_that_start_an_org_work(shell):
    [commands] = [block for block in examples("docs/guide/try-it.md", "sh") if "org create" in block]
    ran = subprocess.run(["bash", "-ec", commands], env=shell.environment, capture_output=True, text=True)
    assert "solution: Send an idempotency key." in ran.stdout, ran.stderr


def test_the_python_setup_example_runs_twice(shell):
    example = examples("docs/reference/client-libraries.md", "python")[0].replace('"acme"', '"acme-too"')
    for _ in range(2):
        ran = subprocess.run([sys.executable, "-Pc", example], env=shell.environment, capture_output=True, text=True)
        assert ran.stdout.splitlines()[1:] == ["Send an idempotency key."], ran.stderr


async def test_the_python_agent_outlives_an_outage(tmp_path):
    calls = []

    def away(handler, body):
        calls.append(body)
        handler.reply(503, b"away")

    async def tried_again():
        return len(calls) > 1

    with serving(away) as url:
        example = examples("docs/guide/write-an-agent.md", "python")[0]
        async with running(sys.executable, "-Pc", example, env=bare(tmp_path, url, key="any")):
            await eventually(tried_again)
    assert "startSession" in calls[1]


async def test_the_python_agent_answers(co, tmp_path):
    [example] = examples("docs/guide/write-an-agent.md", "python")
    await check_librarian(co, tmp_path, sys.executable, "-Pc", example)
