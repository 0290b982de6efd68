"""The real Claude Code and Codex, in two worktrees, collide on a renamed function and follow one plan to a merge."""

import asyncio
import re
import threading

from tests.clients.real import ClaudeCode, Codex
from tests.clients.scripted import Own

FILES = {
    "payments.py": "def refund(order):\n    return -order['total']\n",
    "test_payments.py": "import payments\n\nassert payments.refund({'total': 3}) == -3\n",
}
RETURNS = "from payments import refund\n\n\ndef accept(order):\n    return refund(order)\n"
RETURNS_TEST = "import returns\n\nassert returns.accept({'total': 5}) == -5\n"
TESTS = 'for test in test_*.py; do python3 -B "$test" || exit 1; done'
LAND = f"({TESTS}) && git add --all && git commit --quiet --message Work && git push --quiet origin HEAD:main"


def worktrees(tmp_path, server, co):
    """One person's clone, with a worktree and a client for each of two branches."""
    clients = {
        "rename": ClaudeCode(tmp_path / "claude", server.url, co.ana.key),
        "returns": Codex(tmp_path / "codex", server.url, co.ana.key),
    }
    laptop, origin = clients["rename"].laptop, tmp_path / "origin.git"
    for path, text in FILES.items():
        (laptop.clone / path).write_text(text)
    script = f"""
        git init --quiet --bare --initial-branch=main {origin} && git remote set-url origin {origin}
        git config user.name Ana && git config user.email ana@shop.example
        git add --all && git commit --quiet --message Start && git push --quiet origin main
        for branch in rename returns; do git worktree add --quiet -b $branch {tmp_path}/$branch; done
    """
    laptop.run("sh", "-ec", script).check_returncode()
    for branch, client in clients.items():
        client.laptop.clone = tmp_path / branch
        client.laptop.mycelium("connect", client.NAME, "--yes").check_returncode()
    return clients.values()


def until(pattern, seen, call):
    for _ in range(20):
        if found := re.search(pattern, seen):
            return found
        seen = yield call
    raise AssertionError(f"{pattern} never reached the model:\n{seen[-3000:]}")


def agreeing(seen, shell):
    """Goes on working until a hook names the call that agrees, and makes it."""
    told = yield from until(r'action="accept", overlap_id="\w+" and proposal_id="\w+"', seen, shell("sleep 0.3"))
    seen = yield "negotiate", dict(re.findall(r'(\w+)="(\w+)"', told[0]))
    assert re.search("is (AGREED|NEGOTIATING)", seen), seen[-1500:]
    return seen


async def test_they_collide_on_a_rename_agree_and_merge_in_order(tmp_path, server, co):
    claude, codex = await asyncio.to_thread(worktrees, tmp_path, server, co)
    both_edited, reminded = threading.Barrier(2, timeout=90), threading.Event()
    inbox = "inbox", {"wait_seconds": 5}

    def renaming():
        def shell(command):
            return Own("Bash"), {"command": command}

        seen = yield shell("sed -i s/refund/pay_back/ payments.py test_payments.py")
        both_edited.wait()
        seen = yield from agreeing(seen, shell)
        yield from until("is AGREED", seen, inbox)
        assert reminded.wait(90)
        yield shell(LAND)
        yield shell("true")

    def using():
        def shell(command):
            return Own("exec_command"), {"cmd": command}

        seen = yield shell(f'printf %s "{RETURNS}" > returns.py; printf %s "{RETURNS_TEST}" > test_returns.py')
        both_edited.wait()
        seen = yield from agreeing(seen, shell)
        yield from until("is AGREED", seen, inbox)
        seen = yield "I will stop here."
        reminded.set()
        assert "tasks of yours are still open" in seen
        told = yield from until(r"no longer blocked[\s\S]*change the use of (\w+) in (\S+) to (\w+)", seen, inbox)
        old, path, new = told.groups()
        yield shell(f"git pull --quiet --rebase origin main && sed -i s/{old}/{new}/ {path}")
        yield shell(TESTS)
        yield shell(LAND)
        yield shell("true")

    received = await asyncio.gather(
        claude.turn("Give the refund function a clearer name.", renaming(), tools=["Bash"]),
        codex.turn("Let customers send parcels to the warehouse.", using(), flags=["--sandbox=danger-full-access"]),
    )

    for (*_, last), seat in zip(received, ("ana on rename", "ana on returns"), strict=True):
        assert "renamed refund to pay_back" in last
        assert set(re.findall(r"Your seat: (\w+ on \w+)", last)) == {seat}
        assert "You edited files" not in last
    [talk] = (await co.ana.negotiations()).nodes
    assert [move.kind for move in talk.moves] == ["ACCEPT", "ACCEPT"]
    assert [task.done for task in talk.plan.tasks] == [True, True]
    merged = f"git clone --quiet {tmp_path}/origin.git {tmp_path}/merged && cd {tmp_path}/merged && ls && {TESTS}"
    tested = claude.laptop.run("sh", "-c", merged)
    assert (tested.returncode, "test_returns.py" in tested.stdout) == (0, True), tested.stderr
