"""A huge or binary diff gets a clear answer, wherever it comes from."""

import random

import pytest

from mycelium.adapters.local import diff_size, repo
from mycelium.adapters.local.checkout import Checkout
from tests.code.shop import BUG, FIX, PROBLEM


def added(path, *lines):
    return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def test_a_given_diff_that_is_endless_huge_or_binary_is_refused_by_its_cause(shop):
    for command in (["check"], ["recall", "charge"]):
        assert "more than 25,000,000 bytes" in shop.ana.error(*command, "--diff", "/dev/zero")
    for cause, given in {
        "more than 500,000 lines": added("a.py", *[""] * 500_000),
        "more than 10,000 files": "".join(added(f"{n}.py", "total = 1") for n in range(10_001)),
        "It is binary data": random.Random(0).randbytes(10_000),
    }.items():
        assert cause in shop.ana.error("check", "--diff", "-", input=given)
    assert "Standard input has more than" in shop.ana.shell.run("remember", PROBLEM, "-", input="a" * 11_000_000).output


def test_a_giant_line_or_a_binary_file_does_not_hide_the_rest_of_a_diff(shop):
    memory = shop.fix()
    shop.ana.replace(FIX, BUG)
    patch = added("dump.sql", "x" * 3_000_000) + added("logo.png", "\0PNG") + shop.ana.git("diff")
    assert shop.ana.warnings("--diff", "-", input=patch) == [("UNDOES_FIX", "payments.py", memory)]


@pytest.mark.parametrize("way", ["untracked", "staged"])
def test_huge_work_is_not_checked_but_can_be_remembered(shop, monkeypatch, way):
    monkeypatch.setattr(diff_size, "MAX_BYTES", 100_000)
    shop.ana.write("rows.csv", "1,2,3,4,5\n" * 90_000)  # More than a pipe holds, so git has to be stopped.
    if way == "staged":
        shop.ana.git("add", "--all")
    assert "too large to check: it has more than 100,000 bytes" in shop.ana.error("check")
    assert shop.ana.json("remember", PROBLEM, "Send an idempotency key.")["id"]


def test_a_huge_commit_that_the_branch_took_back_does_not_stop_a_check(shop, monkeypatch):
    memory = shop.fix()
    monkeypatch.setattr(diff_size, "MAX_BYTES", 100_000)
    shop.ana.write("rows.csv", "1,2,3,4,5\n" * 20_000)
    shop.ana.git("add", "--all")
    shop.ana.git("commit", "--message", "Add rows")
    shop.ana.git("revert", "--no-edit", "HEAD")
    shop.ana.replace(FIX, BUG)
    assert shop.ana.warnings() == [("UNDOES_FIX", "payments.py", memory)]


def test_each_file_of_a_folder_that_was_moved_without_git_is_followed(shop):
    licence = "".join(f"# Clause {n} of the licence.\n" for n in range(30))
    for n in range(40):
        shop.ana.write(f"old/{n}.py", f"{licence}total = {n}\n")
    shop.ana.land()
    (shop.ana.root / "old").rename(shop.ana.root / "new")
    changes = Checkout(repo.find(shop.ana.root)).changes("HEAD")
    assert {file.former_path: file.path for file in changes} == {f"old/{n}.py": f"new/{n}.py" for n in range(40)}
