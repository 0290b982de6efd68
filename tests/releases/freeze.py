"""`make release` records this version's interfaces and a sample of its data. What it writes is never edited."""

import asyncio
import gzip
import json
import shutil
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from mycelium.adapters.client import Client
from tests.archive.orgs import exported, fill
from tests.releases.interfaces import LISTS
from tests.support.company import Company
from tests.support.generated import ROOT
from tests.support.servers import OPERATOR_KEY, threaded_server

SLUG = "sample"


async def freeze(folder):
    folder.mkdir()
    shutil.copy(ROOT / "schema/schema.graphql", folder)
    for name, lines in LISTS.items():
        (folder / name).write_text("\n".join(await lines()) + "\n")
    with tempfile.TemporaryDirectory() as data:
        with threaded_server(data) as server:
            async with Client(server.url, OPERATOR_KEY) as operator:
                co = await Company.onboard(operator, slug=SLUG)
                other = await Company.onboard(operator, slug="other")
                await fill(co)
                lines = await exported(co.admin)
                # A write after the last snapshot, so that the folder has a log to replay too.
                await other.ana.remember("Written after the export", "It is only in the data folder.")
        (folder / "export.jsonl.gz").write_bytes(gzip.compress("\n".join([*lines, ""]).encode(), mtime=0))
        with tarfile.open(folder / "data.tar.gz", "w:gz") as archive:
            archive.add(Path(data, "database/appendonlydir"), "database/appendonlydir", filter=_anonymous)
    keys = {"note": "These open only the fictional sample beside them.", "ana": co.ana.key, "admin": co.admin.key}
    keys["other"] = other.ana.key
    (folder / "keys.json").write_text(json.dumps(keys, indent=2) + "\n")


def _anonymous(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


if __name__ == "__main__":
    target = Path(__file__).with_name(version("mycelium"))
    if target.exists():
        sys.exit(f"{target.name} is released already. Raise the version in pyproject.toml.")
    asyncio.run(freeze(target))
