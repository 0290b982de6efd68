"""The `mycelium` command. Commands import the server only when they run, so that --help is quick."""

import sys

import typer

from mycelium.cli import agent, connect, evaluate, mcp, proof, room, server, why
from mycelium.errors import StartupError

app = typer.Typer(
    help="One shared memory and coordination graph for a company's AI coding agents.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command()(server.serve)
app.command()(server.demo)
app.command()(server.reembed)
app.command()(server.schema)
app.command()(connect.connect)
app.command()(connect.disconnect)
app.command()(connect.doctor)
app.command()(proof.verify)
app.command()(proof.solve)
app.command()(mcp.mcp)
app.command()(why.why)
app.add_typer(room.app, name="room")
app.add_typer(agent.app, name="agent")
app.add_typer(evaluate.app, name="eval")


def main() -> None:
    try:
        app()
    except StartupError as error:
        sys.exit(f"mycelium: {error}")
