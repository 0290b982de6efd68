"""A process loads only what it needs."""

import subprocess
import sys

from typer.main import get_command

from mycelium import cli


def test_the_database_can_start_before_the_application_is_imported():
    script = "import sys, mycelium.cli.local, mycelium.app.serve; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"mycelium.graph.embedded", "strawberry", "fastembed"} & set(loaded.split()) == {"mycelium.graph.embedded"}


def test_only_the_command_that_is_run_is_built():
    everything = set(get_command(cli.app).commands)
    for name in everything:
        assert set(get_command(cli._narrowed_to(name)).commands) == {name}
    assert set(get_command(cli._narrowed_to("--help")).commands) == everything
