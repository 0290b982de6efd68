"""`mycelium eval`: benchmarks, each on a scratch server of its own."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Measure quality on labelled data. Exits 1 if a target is missed.", no_args_is_help=True)


@app.command()
def recall(
    folder: Annotated[Path, typer.Argument(help="Holds the duplicates and supersession sets.")],
) -> None:
    """Recall of duplicate bug reports and of superseded documents, beside vector-only search."""
    from rich.console import Console

    from mycelium.cli import local
    from mycelium.eval import recall
    from mycelium.eval.datasets import DatasetError

    try:
        with tempfile.TemporaryDirectory(prefix="mycelium-eval-") as scratch:
            report = local.with_own_server(
                lambda operator: recall.run(operator, folder, Console()), data_dir=scratch, port=0
            )
    except DatasetError as error:
        typer.echo(f"mycelium: {error}", err=True)
        raise typer.Exit(2) from None
    raise typer.Exit(0 if report.met else 1)
