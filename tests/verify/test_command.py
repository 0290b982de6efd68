import json
import platform
import re

import pytest

from tests.support.servers import mycelium
from tests.verify.projects import PYTEST, SANDBOXED, TOKEN, UNITTEST, git, hide_bubblewrap, repository, write

SUITE = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): {}\n"
EVIDENCE = """query ($id: ID!) { memory(id: $id) { status outcomes { evidence {
    verdict command outputTail commit diffHash sandbox testsRun environment attestedBy { name } } } } }"""


@pytest.fixture
def project(tmp_path):
    return repository(tmp_path / "project", {"test_it.py": SUITE.format("open('ran', 'w').close()")})


@pytest.fixture
async def memory(co):
    return (await co.ana.remember("Invoices round the wrong way", "Use Decimal with ROUND_HALF_UP.")).id


def verify(client, project, *arguments, **settings):
    return mycelium("verify", *arguments, cwd=project, **{"url": client.url, "key": client.key} | settings)


async def stored(client, memory):
    found = (await client.execute(EVIDENCE, {"id": memory}))["memory"]
    return found["status"], [outcome["evidence"] for outcome in found["outcomes"]]


async def test_passing_tests_verify_a_memory_and_leave_no_secret(co, project, memory):
    commit = git(project, "rev-parse", "HEAD").strip()
    write(project, {"test_it.py": SUITE.format(f"print({TOKEN!r}, {commit!r})")})
    ran = verify(co.ben, project, "--memory", memory, "--env", "postgres 16", "--", *UNITTEST)
    assert ran.returncode == 0, ran.stderr
    assert "is VERIFIED" in ran.stdout
    assert "Attested by ben." in ran.stdout

    status, [evidence] = await stored(co.ana, memory)
    assert (status, evidence["commit"], evidence["testsRun"]) == ("VERIFIED", commit, 1)
    assert evidence["sandbox"] == ("BUBBLEWRAP" if SANDBOXED else "SUBPROCESS")
    assert len(evidence["diffHash"]) == 64
    assert {"postgres 16", f"python {platform.python_version()}"} < set(evidence["environment"])
    assert f"[REDACTED] {commit}" in evidence["outputTail"]


async def test_a_failing_test_is_a_verified_failure(co, project, memory):
    write(project, {"test_it.py": SUITE.format("self.fail()")})
    assert verify(co.ana, project, "--memory", memory, "--", *UNITTEST).returncode == 1
    status, [evidence] = await stored(co.ana, memory)
    assert (status, evidence["verdict"]) == ("FAILED", "FAILED")


async def test_runs_of_no_tests_move_nothing_and_stored_commands_never_run(co, project, memory):
    write(project, {"report.xml": "<testsuite><testcase/></testsuite>"})
    verify(co.ben, project, "--memory", memory, "--", "touch", "ran")
    (project / "ran").unlink()
    runs = [["--", "false"], ["--junit", "report.xml", "--", "true"], ["--timeout", "0.2", "--", "sleep", "60"]]
    assert [verify(co.ana, project, "--memory", memory, *run).returncode for run in runs] == [3, 3, 3]
    status, evidence = await stored(co.ana, memory)
    assert (status, [each["verdict"] for each in evidence]) == ("CLAIMED", ["INCONCLUSIVE"] * 4)
    assert not (project / "ran").exists()


async def test_a_report_counts_when_the_output_is_silent_and_a_ci_key_is_named(co, project, memory):
    ci = await co.client_for("ben", role="CI")
    ran = verify(ci, project, "--memory", memory, "--junit", "out", "--", *PYTEST, "-qq", "--junitxml=out/r.xml")
    assert ran.returncode == 0, ran.stdout
    assert "Attested by ben (CI)." in ran.stdout


async def test_without_a_memory_it_records_an_attempt_that_can_verify_one(co, project):
    ran = verify(co.ana, project, "--task", "Fix the rounding", "--", *UNITTEST)
    [attempt] = re.findall(r"Recorded attempt (\S+) as SUCCEEDED", ran.stdout)
    assert (await co.ana.remember("Rounding is off", "Use Decimal.", attempt_ids=[attempt])).status == "VERIFIED"


@pytest.mark.parametrize("broken", [False, True])
async def test_without_bubblewrap_the_evidence_says_subprocess(co, project, memory, monkeypatch, tmp_path, broken):
    folder = hide_bubblewrap(monkeypatch, tmp_path / "bin")
    if broken:
        (write(folder, {"bwrap": "#!/bin/sh\necho no namespaces >&2\nexit 1\n"}) / "bwrap").chmod(0o755)
    ran = verify(co.ben, project, "--memory", memory, "--", *UNITTEST)
    assert ("no namespaces" if broken else "not installed") in ran.stderr
    status, [evidence] = await stored(co.ana, memory)
    assert (status, evidence["sandbox"]) == ("VERIFIED", "SUBPROCESS")


async def test_what_the_server_would_refuse_is_found_before_the_run(co, project, memory):
    viewer = await co.client_for("ben", role="VIEWER")
    cases = [
        (["--memory", "nonsense"], {}, 2, "no memory 'nonsense'"),
        (["--memory", memory], {"key": "wrong"}, 4, "MYCELIUM_KEY"),
        ([], {"key": ""}, 2, "No key"),
        ([], {"key": viewer.key}, 2, "cannot record"),
        (["--session", "nonsense"], {}, 2, "session"),
        (["--team", "payments"], {}, 2, "one of your teams: identity"),
        (["--visibility", "org", "--team", "identity"], {}, 2, "--team goes with"),
        (["--memory", memory, "--visibility", "private"], {}, 2, "do not go with --memory"),
        (["--env", " "], {}, 2, "--env"),
        (["--env", "postgres\n16"], {}, 2, "--env"),
        (["--env", TOKEN], {}, 2, "secret"),
        (["--note", "word " * 2000], {}, 2, "--note"),
    ]
    for arguments, settings, code, cause in cases:
        ran = verify(co.ana, project, *arguments, "--", *UNITTEST, **settings)
        [line] = ran.stderr.splitlines()
        assert (ran.returncode, cause in line) == (code, True), line
    assert not (project / "ran").exists()


async def test_where_only_ci_proves_a_members_run_is_called_a_report(co, project, memory):
    await co.admin.set_policy(require_ci_evidence=True)
    for client, proves in ((co.ben, False), (await co.client_for("cy", role="CI"), True)):
        ran = verify(client, project, "--memory", memory, "--", *UNITTEST)
        assert ran.returncode == 0, ran.stderr
        assert ("this org takes proof from CI keys alone" in ran.stdout) is not proves
        assert ("is VERIFIED" in ran.stdout) is proves


@pytest.mark.parametrize(
    ("options", "seen"),
    [([], [1, 1, 1]), (["--team", "Identity"], [1, 1, 0]), (["--visibility", "private"], [1, 0, 0])],
)
async def test_an_attempt_reaches_only_its_audience(co, project, options, seen):
    ran = verify(co.ana, project, *options, "--", *UNITTEST)
    assert ran.returncode == 0, ran.stderr
    assert [(await client.attempts()).total_count for client in (co.ana, co.ben, co.cy)] == seen


@pytest.mark.parametrize("runner", [PYTEST, UNITTEST])
async def test_a_test_that_speaks_of_a_limit_simply_fails(co, project, runner):
    words = "connection refused, out of memory: Read-only file system"
    write(project, {"test_it.py": SUITE.format(f"assert {words!r}.isdigit()")})
    ran = verify(co.ana, project, "--", *runner)
    assert (ran.returncode, words in ran.stdout) == (1, True), ran.stdout


async def test_json_is_one_line_without_the_tests_own_output(co, project, memory):
    judged = json.loads(verify(co.ben, project, "--json", "--memory", memory, "--", *UNITTEST).stdout)
    assert (judged["verdict"], judged["memory"]["status"]) == ("PASSED", "VERIFIED")
    empty = verify(co.ben, project, "--json", "--", "echo", "--json")
    assert (empty.returncode, json.loads(empty.stdout)["attempt"]["evidence"]["outputTail"]) == (3, "--json\n")
    assert (
        json.loads(verify(co.ben, project, "--json", "--memory", "none", "--", "true").stderr)["error"]["exitCode"] == 2
    )
