"""`mycelium eval`: benchmarks, each on a scratch server of its own."""

import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from rich.console import Console

    from mycelium.adapters.client import Client
    from mycelium.eval.report import Report

Input = TypeVar("Input")

app = typer.Typer(help="Measure quality and speed. Exits 1 if a target is missed.", no_args_is_help=True)


@app.command()
def recall(
    folder: Annotated[Path, typer.Argument(help="Holds the duplicates and supersession sets.")],
) -> None:
    """Recall of duplicate bug reports and of superseded documents, beside vector-only search."""
    from mycelium.eval import recall

    _measure(recall.run, folder)


@app.command()
def routing(folder: Annotated[Path, typer.Argument(help="Holds the routing set.")]) -> None:
    """How often the experts named for a task include whoever went on to do it."""
    from mycelium.eval import routing

    _measure(routing.run, folder)


@app.command()
def overlap(folder: Annotated[Path, typer.Argument(help="Holds the duplicates set.")]) -> None:
    """Precision and recall of overlap alerts, with duplicate bug reports as tasks that should overlap."""
    from mycelium.eval import overlap

    _measure(overlap.run, folder)


@app.command()
def negotiation(folder: Annotated[Path, typer.Argument(help="Holds scenarios.jsonl.")]) -> None:
    """Deals, their quality and the turns taken, under every installed protocol."""
    from mycelium.eval import negotiation

    _measure(negotiation.run, folder)


@app.command()
def hooks(folder: Annotated[Path, typer.Argument(help="Holds the duplicates set.")]) -> None:
    """What an idle hook costs, and how often the memories that hooks inject are wrong."""
    from mycelium.eval import hooks

    _measure(hooks.run, folder)


@app.command("import")
def importing(commits: Annotated[int, typer.Option(min=100, help="The longer history's length.")] = 50_000) -> None:
    """Time and memory of `mycelium import git`, on a generated history and on one a tenth as long."""
    from mycelium.eval import importing

    _measure(importing.run, commits)


def _measure(run: "Callable[[Client, Input, Console], Awaitable[Report]]", given: Input) -> None:
    from rich.console import Console

    from mycelium.cli import local
    from mycelium.eval.datasets import DatasetError

    try:
        with tempfile.TemporaryDirectory(prefix="mycelium-eval-") as scratch:
            report = local.with_own_server(lambda operator: run(operator, given, Console()), data_dir=scratch, port=0)
    except DatasetError as error:
        typer.echo(f"mycelium: {error}", err=True)
        raise typer.Exit(2) from None
    raise typer.Exit(0 if report.met else 1)
