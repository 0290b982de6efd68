"""The examples in the guide and the reference do what they say."""

import re
import subprocess

import yaml

from mycelium.common.code import lines
from tests.cli.shell import examples
from tests.code.shop import BUG, FIX
from tests.support.generated import ROOT
from tests.support.loopback import serving

REFERENCE = "docs/reference/code.md"


def test_the_hash_is_made_as_described():
    page = (ROOT / REFERENCE).read_text("utf-8")
    line, path, hash = re.search(r"So `(.*?)` in `(.*?)` has the hash .* which is `(\w+)`", page).groups()
    assert lines.hashes(path, [line]) == [hash]
    extensions = [listed.replace(", ", "|") for listed in re.findall(r"(?m)^\| ([a-z, ]+) \| The \w+", page)]
    [patterns] = examples(REFERENCE, "text")
    assert dict(zip([*extensions, ".*"], patterns.splitlines(), strict=True)) == lines._COMMENTS


async def test_the_python_example_gets_a_warning(co):
    [example] = examples(REFERENCE, "python")
    names = {"client": co.ana, "patch": f"--- a/pay.py\n+++ b/pay.py\n@@ -1 +1 @@\n-{BUG}\n+{FIX}\n"}
    exec(f"async def run():\n{re.sub('(?m)^', '    ', example)}return files, verdict", names)
    files, verdict = await names["run"]()
    assert verdict.warnings == []
    anchors = {"project": "github.com/acme/shop", "files": files}
    failed = await co.ben.record_attempt("Stop double charges", "Send a key", False, anchors=anchors)
    _, verdict = await names["run"]()
    assert [warning.subject_id for warning in verdict.warnings] == [failed.id]


def test_the_pre_commit_hook_advises_on_what_is_staged_and_can_stop_it(shop):
    shop.fix()
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    [example] = examples("docs/guide/check.md", "yaml")
    assert yaml.safe_load(example)["repos"][0]["hooks"] == [{"id": hook["id"]}]
    shop.ben.replace(FIX, BUG)

    def commit(flag, args, **variables):
        shop.ben.write(".git/hooks/pre-commit", f"#!/bin/sh\n{hook['entry']} {' '.join(args)}\n")
        (shop.ben.root / ".git/hooks/pre-commit").chmod(0o700)
        words = "git", "-c", "user.name=ben", "-c", "user.email=ben@shop.example", "commit", flag, "--message=Try"
        environment = shop.ben.shell.environment | variables
        return subprocess.run(words, cwd=shop.ben.root, env=environment, capture_output=True, text=True)

    assert "No known mistake" in commit("--allow-empty", []).stderr
    for args, code in (([], 1), (hook["args"], 0)):
        ran = commit("--all", args)
        assert (ran.returncode, "payments.py: undoes a fix that ana made" in ran.stderr) == (code, True)
    with serving(lambda handler, _: handler.reply(503, b"")) as broken:
        ran = commit("--allow-empty", [], MYCELIUM_URL=broken)
    assert (ran.returncode, "unavailable" in ran.stderr) == (0, True)
