"""A refusal by the server exits 2 if the input was at fault, 5 if the key was, and 4 otherwise."""

import json

import pytest

from tests.cli.shell import Shell
from tests.support.loopback import serving

FAULTS = dict.fromkeys(["BAD_ARGUMENT", "BAD_QUERY", "CURSOR_EXPIRED", "LIMIT_EXCEEDED", "NOT_FOUND"], 2)
FAILURES = dict.fromkeys(["INTERNAL", "FROM_A_LATER_SERVER"], 4) | {"UNAUTHENTICATED": 5, "FORBIDDEN": 5}


@pytest.mark.parametrize(("code", "exit_code"), list((FAULTS | FAILURES).items()))
def test_the_exit_code_follows_the_errors_code(tmp_path, code, exit_code):
    refusal = json.dumps({"errors": [{"message": "No.", "extensions": {"code": code}}]}).encode()
    with serving(lambda handler, _: handler.reply(200, refusal)) as url:
        error = Shell(tmp_path, url, "any").error("whoami")
    assert (error["code"], error["exitCode"]) == (code, exit_code)
