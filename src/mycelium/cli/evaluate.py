"""`mycelium eval`: benchmarks, each on a scratch server of its own."""

import tempfile
from collections.abc import Awaitable, Callable, Coroutine
from enum import StrEnum
from functools import partial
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
    folder: Annotated[Path, typer.Argument(help="The folder with the duplicates and supersession sets.")],
) -> None:
    """Recall of duplicate bug reports and of superseded documents, beside vector-only search."""
    from mycelium.eval import recall

    _run_with_server(recall.run, folder)


@app.command()
def rewordings(
    folder: Annotated[Path | None, typer.Argument(help="The folder with the duplicates set, as distractors.")] = None,
) -> None:
    """How often a fix is found when it is asked about in other words."""
    from mycelium.eval import rewordings

    _run_with_server(rewordings.run, folder)


@app.command()
def routing(folder: Annotated[Path, typer.Argument(help="The folder with the routing set.")]) -> None:
    """How often the experts named for a task include whoever went on to do it."""
    from mycelium.eval import routing

    _run_with_server(routing.run, folder)


@app.command()
def overlap(folder: Annotated[Path, typer.Argument(help="The folder with the duplicates set.")]) -> None:
    """Precision and recall of overlap alerts, with duplicate bug reports as tasks that should overlap."""
    from mycelium.eval import overlap

    _run_with_server(overlap.run, folder)


@app.command()
def collisions(
    folder: Annotated[Path, typer.Argument(help="The folder with collisions.jsonl.")],
    repo: Annotated[Path | None, typer.Argument(help="A clone whose merges to replay too. It is only read.")] = None,
    merges: Annotated[int, typer.Option(min=1, help="How many merges whose sides share a file to replay.")] = 100,
    sessions: Annotated[int, typer.Option(min=11, help="How many live sessions to time beside 10.")] = 500,
) -> None:
    """Conflicts that are flagged and missed, beside the same-file rule, and what reporting costs in a crowd."""
    from mycelium.eval import collisions

    _run_with_server(partial(collisions.run, repo=repo, merge_count=merges, sessions=sessions), folder)


@app.command()
def negotiation(folder: Annotated[Path, typer.Argument(help="The folder with scenarios.jsonl.")]) -> None:
    """Deals, their quality and the turns taken, under every installed protocol."""
    from mycelium.eval import negotiation

    _run_with_server(negotiation.run, folder)


@app.command()
def hooks(folder: Annotated[Path, typer.Argument(help="The folder with the duplicates set.")]) -> None:
    """What an idle hook costs, and how often the memories that hooks inject are wrong."""
    from mycelium.eval import hooks

    _run_with_server(hooks.run, folder)


@app.command()
def code(
    repo: Annotated[Path, typer.Argument(help="A clone on this machine. It is only read.")],
    commits: Annotated[int, typer.Option(min=1, help="How many of its latest commits to replay.")] = 10_000,
) -> None:
    """Replay a history: how often a diff finds the fix that it follows up, and what the guard catches and flags."""
    from mycelium.eval import code

    _run_with_server(partial(code.run, commits=commits), repo)


class SpeedPart(StrEnum):
    RECALL = "recall"
    PEERS = "peers"
    AGENTS = "agents"
    SUBSCRIPTIONS = "subscriptions"
    IDLE_ORGS = "idle_orgs"
    LISTS = "lists"
    GROWTH = "growth"
    MILLION = "million"


@app.command()
def speed(
    folder: Annotated[Path, typer.Argument(help="The folder with the duplicates and supersession sets.")],
    only: Annotated[
        list[SpeedPart] | None, typer.Option(help="Run only this part. Repeatable. `million` runs only if named.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Small sizes, to see that it runs.")] = False,
) -> None:
    """Latency, throughput and memory, each beside its floor or its peers in the same run."""
    import importlib

    usual = [part for part in SpeedPart if part is not SpeedPart.MILLION]

    async def run(console: "Console") -> bool:
        parts = [importlib.import_module(f"mycelium.eval.speed.{part}") for part in only or usual]
        return all([(await part.run(folder, console, quick=quick)).met for part in parts])

    _run_standalone(run)


@app.command()
def faults(
    count: Annotated[int, typer.Option("--faults", min=1, help="How many faults to cause.")] = 200,
    seed: Annotated[int, typer.Option(help="Chooses the faults and the clients' writes.")] = 0,
    workers: Annotated[int, typer.Option(min=2, help="The server's API processes.")] = 3,
    release: Annotated[
        Path | None, typer.Option(help="A folder of `tests/releases`, whose data is migrated through faults too.")
    ] = None,
) -> None:
    """Kill, stall and starve a server while clients write, then check the graph against what they were told."""
    from mycelium.eval import faults

    if release and not all((release / name).is_file() for name in ("data.tar.gz", "keys.json")):
        raise typer.BadParameter(f"{release} has no data.tar.gz and keys.json.", param_hint="--release")

    async def run(console: "Console") -> bool:
        return (await faults.run(count, seed, workers, release, console)).met

    _run_standalone(run)


def _run_standalone(run: "Callable[[Console], Coroutine[None, None, bool]]") -> None:
    """Run a benchmark that starts its own server processes. SIGTERM acts as Ctrl-C, so that they are stopped too."""
    import signal

    import uvloop
    from rich.console import Console

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _exit_with(lambda: uvloop.run(run(Console())))


@app.command("import")
def importing(
    commits: Annotated[int, typer.Option(min=100, help="The longer history's length.")] = 50_000,
    clone: Annotated[
        Path | None, typer.Option(help="Time this clone instead: its last year, and a second run, against the whole.")
    ] = None,
) -> None:
    """Time and memory of `mycelium import git`, on a generated history and on one a tenth as long."""
    from mycelium.eval import first_import, import_scaling

    if clone:
        _run_with_server(first_import.run, clone)
        return
    _run_with_server(import_scaling.run, commits)


def _run_with_server(run: "Callable[[Client, Input, Console], Awaitable[Report]]", given: Input) -> None:
    from rich.console import Console

    from mycelium.cli import local

    with tempfile.TemporaryDirectory(prefix="mycelium-eval-") as data:
        _exit_with(lambda: local.with_own_server(lambda api: run(api, given, Console()), data_dir=data, port=0).met)


def _exit_with(targets_met: Callable[[], bool]) -> None:
    from mycelium.eval.datasets import DatasetError

    try:
        met = targets_met()
    except DatasetError as error:
        typer.echo(f"mycelium: {error}", err=True)
        raise typer.Exit(2) from None
    raise typer.Exit(0 if met else 1)
