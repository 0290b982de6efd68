import json
import secrets
from types import SimpleNamespace

import pytest

from tests.cli.shell import Shell
from tests.support.company import DEPENDENCIES, TEAMS


@pytest.fixture
def shell(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(tmp_path, server.url)


@pytest.fixture
def people(shell):
    """A shell for the admin of a new org, and for some of its members."""
    spec = json.dumps({"teams": TEAMS, "dependencies": DEPENDENCIES})
    admin = shell.with_key(shell("org", "create", f"org-{secrets.token_hex(4)}", "-", input=spec))
    members = {name: shell.with_key(admin("key", "create", name)) for name in ("ana", "ben", "cy")}
    return SimpleNamespace(admin=admin, **members)
