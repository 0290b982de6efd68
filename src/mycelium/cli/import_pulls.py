"""`mycelium import pulls`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mycelium.adapters.errors import Refused
from mycelium.cli import remote
from mycelium.cli.declaration import command
from mycelium.cli.import_audience import Audience, YesForTheOrg, choose
from mycelium.cli.options import DryRun, arg

if TYPE_CHECKING:
    from mycelium.adapters.client import Client

app = typer.Typer()


def summary(result: dict[str, Any]) -> str:
    said = f"{result['open']:,} in flight, {result['reported']:,} new or changed, {result['closed']:,} closed."
    return f"{said} Nothing changed." if result["dryRun"] else said


@command(app, "pulls", show=summary)
async def import_pulls(
    client: "Client",
    repo: Annotated[Path, arg("A clone on this machine.")],
    *,
    audience: Audience,
    yes: YesForTheOrg = False,
    dry_run: DryRun = False,
) -> dict[str, Any]:
    """Make the open pull requests work in flight, so that whoever collides with one is told."""
    from mycelium.adapters import forge
    from mycelium.adapters.importers import open_pulls
    from mycelium.adapters.importers.authors import Authors
    from mycelium.adapters.importers.git.log import UNSHALLOW, History
    from mycelium.adapters.importers.git.run import CommitImport
    from mycelium.adapters.local.checkout import Checkout

    history = History(repo, may_fetch=False)
    if not (hub := forge.find(history.address)):
        raise Refused(f"{history.project} has no token. Set GH_TOKEN, or GITEA_URL and GITEA_TOKEN.")
    if history.boundary:
        raise Refused(f"This clone is shallow, so pull requests cannot be compared with it. {UNSHALLOW}")
    if history.is_partial:
        raise Refused("This clone is partial, so pull requests cannot be compared with it. Clone without --filter.")
    origin = await CommitImport(history, await Authors.load(client)).origin(client)
    await choose(client, origin, audience, yes=yes, dry_run=dry_run)
    async with hub:
        with remote.progress("Reading open pull requests"):
            counts = await open_pulls.report(
                client, hub, Checkout(history.clone), dry_run=dry_run, on_problem=lambda each: remote.warn(str(each))
            )
    return {"dryRun": dry_run, **asdict(counts)}
