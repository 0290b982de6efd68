"""`mycelium serve`, `demo`, `reembed` and `schema`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from mycelium.cli.options import configured_model

DataDir = Annotated[Path | None, typer.Option(help="The data folder.", show_default=False)]
Port = Annotated[int | None, typer.Option(help="The port; 0 takes a free one.", show_default="8470")]

_DEMO_RETENTION_DAYS = 0.02
"""About half an hour, so that the simulated agents do not grow the demo's graph without limit."""


def serve(
    data_dir: DataDir = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Port = None,
    workers: Annotated[int | None, typer.Option(help="API processes.", show_default="1")] = None,
) -> None:
    """Run the server, with an embedded FalkorDB unless MYCELIUM_DATABASE_URL names another."""
    from mycelium.app import logs
    from mycelium.app.serve import serve as run
    from mycelium.cli import local

    logs.configure_logging()
    run(local.settings(data_dir=data_dir, host=host, port=port, workers=workers))


def demo(
    once: Annotated[bool, typer.Option("--once", help="Exit after the story.")] = False,
    no_fleet: Annotated[bool, typer.Option("--no-fleet", help="Start no simulated agents after the story.")] = False,
    data_dir: DataDir = None,
    port: Annotated[int, typer.Option(help="The port; 0 takes a free one.")] = 0,
) -> None:
    """Play one story in a fictional company on a real server, then serve it on loopback, busy with simulated agents."""
    import asyncio
    import os

    from rich.console import Console

    from mycelium.adapters.client import Client
    from mycelium.app.worker_processes import until_stopped
    from mycelium.cli import fleet, local, remote
    from mycelium.seed.company import HUMAN, console_link, load
    from mycelium.seed.fleet import Fleet, FleetError
    from mycelium.seed.story import play_once

    console, data_dir = Console(), data_dir or platformdirs.user_data_path("mycelium") / "demo"
    model = None if once or no_fleet else configured_model()

    async def keep_busy(admin: Client) -> None:
        try:
            await Fleet(admin, model=model, warn=remote.warn).run(pace=fleet.PACE)
        except FleetError as error:
            remote.warn(str(error))

    async def job(operator: Client) -> None:
        company = await load(operator)
        await play_once(company, console, data_dir / "story.txt")
        if once:
            return
        console.print(f"\nOpen the console as {HUMAN} (the link holds an admin's key, good for 8 hours):")
        console.print(await console_link(company), soft_wrap=True, markup=False, highlight=False)
        console.print(
            f"GraphiQL is at {operator.url}/graphql, and shares that sign-in.", soft_wrap=True, highlight=False
        )
        console.print(f"{'' if no_fleet else 'Ten simulated agents are at work. '}Ctrl-C stops the server.")
        async with asyncio.TaskGroup() as group:
            busy = None if no_fleet else group.create_task(keep_busy(company.admin))
            await until_stopped()
            if busy:
                busy.cancel()

    console.print("Starting the database and loading the model. The first run downloads it (90 MB).", style="dim")
    local.with_own_server(
        job,
        data_dir=data_dir,
        port=port,
        retention_days=None if once or no_fleet or os.environ.get("MYCELIUM_RETENTION_DAYS") else _DEMO_RETENTION_DAYS,
    )


def reembed(data_dir: DataDir = None) -> None:
    """Move every org to the model in MYCELIUM_EMBEDDING_MODEL. Stop the server first. If interrupted, run it again."""
    import uvloop
    from rich.progress import Progress

    from mycelium.app.application import open_worker
    from mycelium.app.host import with_database_and_key
    from mycelium.cli import local
    from mycelium.upkeep import reembedding

    async def run() -> None:
        async with open_worker(settings) as worker:
            for slug in await worker.registry.slugs():
                with Progress(transient=True) as progress:
                    report = partial(progress.update, progress.add_task(slug, total=None))
                    moved = await reembedding.reembed(await worker.registry.janitor(slug), report)
                typer.echo(f"{slug}: {'now' if moved else 'already'} uses {settings.embedding_model}")

    with with_database_and_key(local.settings(data_dir=data_dir)) as settings:
        uvloop.run(run())


def schema() -> None:
    """Print the GraphQL schema."""
    from mycelium.resolvers.root import schema

    typer.echo(schema.as_str())
