"""The `mycelium` command. Heavy imports are inside each command's function, so that --help is quick.

In each module, `top` has the top-level commands and `app` is a group of subcommands.
"""

import gc
import io
import os
import sys
from collections.abc import Callable
from copy import copy
from typing import Annotated

import typer

from mycelium.cli import (
    access,
    agent,
    archive,
    attempt,
    brain,
    check,
    connect,
    database,
    draft,
    evaluate,
    file,
    fleet,
    handoff,
    imports,
    inbox,
    init,
    login,
    mcp,
    memory,
    negotiate,
    note,
    notice,
    notification,
    org,
    org_import,  # noqa: F401  Importing it registers its command.
    question,
    receipts,
    room,
    room_sync,  # noqa: F401  Importing it registers its command.
    server,
    session,
    slack,
    sso,
    transcripts,  # noqa: F401  Importing it registers its command.
    verify,
    warning,
    why,
    work,
)
from mycelium.common.errors import StartupError

app = typer.Typer(
    help="One shared memory and coordination graph for a company's AI coding agents.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

_COMMANDS: dict[str, list[Callable[..., object]]] = {
    "Set up": [mcp.mcp],
    "Run a server": [server.serve, server.demo, server.reembed, server.schema],
}
_GROUPS = {
    "Set up": {"org": org.app, "key": access.app, "import": imports.app, "sso": sso.app, "slack": slack.app},
    "Remember": {
        "memory": memory.app,
        "draft": draft.app,
        "warning": warning.app,
        "file": file.app,
        "attempt": attempt.app,
        "brain": brain.app,
    },
    "Coordinate": {
        "session": session.app,
        "work": work.app,
        "lease": session.leases,
        "question": question.app,
        "notice": notice.app,
        "handoff": handoff.app,
        "notification": notification.app,
    },
    "Work in rooms": {
        "room": room.app,
        "note": note.app,
        "agent": agent.app,
        "negotiate": negotiate.app,
        "plan": negotiate.plans,
    },
    "Run a server": {"database": database.app, "eval": evaluate.app},
}

org.app.registered_commands += receipts.commands.registered_commands
for top in (
    init.top,
    login.top,
    access.top,
    connect.top,
    why.top,
    archive.top,
    memory.top,
    check.top,
    verify.top,
    question.top,
    notice.top,
    inbox.top,
):
    app.registered_commands += top.registered_commands
for panel, functions in _COMMANDS.items():
    for function in functions:
        app.command(rich_help_panel=panel)(function)
app.registered_commands += fleet.top.registered_commands
for panel, groups in _GROUPS.items():
    for name, group in groups.items():
        app.add_typer(group, name=name, rich_help_panel=panel)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"mycelium {version('mycelium')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the release.", callback=_show_version)] = False,
) -> None:
    pass


def _narrowed_to(name: str) -> typer.Typer:
    """The application with only this command or group, if it has one. Typer takes 50 ms to build them all."""
    narrowed = copy(app)
    narrowed.registered_groups = [group for group in app.registered_groups if group.name == name]
    narrowed.registered_commands = [
        each for each in app.registered_commands if (each.name or getattr(each.callback, "__name__", None)) == name
    ]
    return narrowed if narrowed.registered_groups or narrowed.registered_commands else app


def main() -> None:
    # Importing makes many objects and little garbage. By default, collecting it takes a fifth of a command's time.
    gc.set_threshold(50_000)
    # After each small matrix product, NumPy's threads would spin for longer than a whole request takes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Escape what the terminal's encoding lacks, instead of crashing.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _narrowed_to("".join(sys.argv[1:2]))()
    except StartupError as error:
        sys.exit(f"mycelium: {error}")
    finally:
        gc.freeze()  # Skips the collections at exit, which would scan every module.
