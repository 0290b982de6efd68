"""What must work, and be quick, with no server."""

import subprocess
import sys

from tests.cli.shell import bare
from tests.support.generated import commands

HEAVY = {"asyncio", "falkordb", "fastembed", "graphql", "httpx", "mcp", "negmas", "numpy", "pydantic", "yaml"}


def run(home, *command, **variables):
    return subprocess.run(command, env=bare(home, "unused") | variables, capture_output=True, text=True)


def test_help_imports_nothing_heavy(tmp_path):
    ran = run(tmp_path, sys.executable, "-PX", "importtime", "-m", "mycelium", "--help")
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert ("recall" in ran.stdout, "typer" in imported, imported & HEAVY) == (True, True, set())


def test_the_shell_completes_commands(tmp_path):
    ran = run(tmp_path, "mycelium", _MYCELIUM_COMPLETE="complete_bash", COMP_WORDS="mycelium room cr", COMP_CWORD="2")
    assert ran.stdout.split() == ["create"]


def test_every_parameter_is_explained():
    assert [(words, each.name) for words, command in commands() for each in command.params if not each.help] == []
