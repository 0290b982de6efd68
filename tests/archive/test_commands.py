import gzip
import json
import secrets

import pytest

from mycelium.adapters.archive.files import private_file
from mycelium.common import limits
from tests.cli.shell import Shell
from tests.support.company import TEAMS


@pytest.fixture
def admin(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shell = Shell(tmp_path, server.url)
    spec = json.dumps({"teams": TEAMS})
    admin = shell.with_key(shell("org", "create", f"org-{secrets.token_hex(4)}", "-", input=spec))
    admin("remember", "The café's job stalls", "Restart it")
    return admin


def test_the_file_is_private_and_never_silently_replaced(admin, tmp_path):
    ran, file = admin.run("export", "org.jsonl"), tmp_path / "org.jsonl"
    assert ("private memories" in ran.stderr, file.stat().st_mode & 0o777) == (True, 0o600)
    first = file.read_text()

    assert "--overwrite" in admin.error("export", file)["message"]
    assert "No such file" in admin.error("export", "nowhere/org.jsonl")["message"]
    member = admin.with_key(admin("key", "create", "ana"))
    assert member.error("export", file, "--overwrite")["code"] == "FORBIDDEN"
    assert (file.read_text(), list(tmp_path.glob(".*.part"))) == (first, [])

    assert admin.json("export", file, "--overwrite")["nodes"] > json.loads(first.splitlines()[-1])["nodes"]


def test_a_failure_leaves_no_part_of_a_file(tmp_path):
    with pytest.raises(KeyboardInterrupt), private_file(tmp_path / "org.jsonl", overwrite=False) as file:  # noqa: PT012
        file.write(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_an_export_restores_however_it_was_saved(admin, tmp_path):
    text = admin("export", "-").replace("\\u00e9", "é")
    saved = [text.replace("\n", "\r\n\r\n").encode("utf-8-sig"), text.encode("utf-16"), gzip.compress(text.encode())]
    for number, content in enumerate(saved):
        key = admin("restore", "-", "--slug", f"saved-{number}", input=content)
        assert "The café's job stalls" in admin.with_key(key)("recall", "the job stalls")

    for content, message in ((saved[2][:-200], "cut short"), (text.encode("latin-1"), "is not UTF-8")):
        (tmp_path / "bad").write_bytes(content)
        error = admin.error("restore", "bad", "--slug", "bad")
        assert (error["exitCode"], message in error["message"]) == (2, True)
    assert "No such file" in admin.error("restore", "absent")["message"]


def test_a_sandbox_is_made_and_deleted(admin):
    sandbox = admin.with_key(admin("org", "copy", "sandbox"))
    admin("org", "delete", "sandbox", "--dry-run")
    assert "--yes" in admin.error("org", "delete", "sandbox")["message"]
    assert sandbox.json("whoami")["org"] == "sandbox"

    admin("org", "delete", "sandbox", "--yes")

    assert sandbox.error("whoami")["code"] == "UNAUTHENTICATED"
    assert admin("whoami")


def test_the_record_of_a_change_that_is_larger_than_a_request_is_restored(admin, tmp_path):
    for letter in "ab":
        paths = [f"/{letter}{number}{'é' * 280}" for number in range(100)]
        components = [{"name": f"c{n}", "team": "payments", "paths": paths} for n in range(35)]
        edit = {"components": [each | {"add": letter == "a"} for each in components]}
        admin("org", "change", "-", "--yes", input=json.dumps(edit))
    admin("export", "org.jsonl")
    assert (tmp_path / "org.jsonl").stat().st_size > limits.BODY_BYTES

    restored = admin.with_key(admin("restore", "org.jsonl", "--slug", "large"))

    assert restored.json("org", "history") == admin.json("org", "history")
    stray = (tmp_path / "org.jsonl").read_text().replace('"property":"differences"', '"property":"other"', 1)
    assert "no text 'other'" in admin.error("restore", "-", "--slug", "stray", input=stray)["message"]


def test_an_export_through_a_link_to_itself_is_refused(admin, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert "Cannot write" in admin.error("export", "loop/org.jsonl")["message"]
