"""The commands that run a server."""

from functools import partial
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

DataDir = Annotated[Path | None, typer.Option(help="The data folder.", show_default=False)]
Port = Annotated[int | None, typer.Option(help="The port; 0 takes a free one.", show_default="8470")]


def serve(
    data_dir: DataDir = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Port = None,
    workers: Annotated[int | None, typer.Option(help="API processes.", show_default="1")] = None,
) -> None:
    """Run the server, with an embedded FalkorDB unless MYCELIUM_DATABASE_URL names another."""
    from mycelium.app import serving
    from mycelium.cli import local

    serving.configure_logging()
    serving.serve(local.settings(data_dir=data_dir, host=host, port=port, workers=workers))


def demo(
    once: Annotated[bool, typer.Option("--once", help="Exit after the story.")] = False,
    data_dir: DataDir = None,
    port: Annotated[int, typer.Option(help="The port; 0 takes a free one.")] = 0,
) -> None:
    """Play one story in a fictional company on a real server, then keep serving it on loopback."""
    from rich.console import Console

    from mycelium.adapters.client import Client
    from mycelium.app.serving import until_stopped
    from mycelium.cli import local
    from mycelium.seed.company import graphiql_link, load
    from mycelium.seed.story import play

    console = Console()

    async def job(operator: Client) -> None:
        company = await load(operator)
        await play(company, console)
        if not once:
            console.print("\nExplore it in GraphiQL (the link holds a member's key, good for 8 hours):")
            console.print(await graphiql_link(company), soft_wrap=True, markup=False, highlight=False)
            console.print("Ctrl-C stops the server.")
            await until_stopped()

    console.print("Starting the database and loading the model. The first run downloads it (90 MB).", style="dim")
    local.with_own_server(job, data_dir=data_dir or platformdirs.user_data_path("mycelium") / "demo", port=port)


def reembed(data_dir: DataDir = None) -> None:
    """Move every org to the model in MYCELIUM_EMBEDDING_MODEL. Stop the server first. If interrupted, run it again."""
    import uvloop
    from rich.progress import Progress

    from mycelium.app import reembedding
    from mycelium.app.application import open_worker
    from mycelium.app.host import completed
    from mycelium.cli import local

    async def run() -> None:
        async with open_worker(settings) as worker:
            for slug in await worker.registry.slugs():
                with Progress(transient=True) as progress:
                    report = partial(progress.update, progress.add_task(slug, total=None))
                    moved = await reembedding.reembed(await worker.registry.janitor(slug), report)
                typer.echo(f"{slug}: {'now' if moved else 'already'} uses {settings.embedding_model}")

    with completed(local.settings(data_dir=data_dir)) as settings:
        uvloop.run(run())


def schema() -> None:
    """Print the GraphQL schema."""
    from mycelium.resolvers.assembly import schema

    typer.echo(schema.as_str())
