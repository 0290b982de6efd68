"""Fills a server with every kind of record, by the release's own demo, client and commands. Prints keys, by owner."""

import asyncio
import json
import os
import sys
from contextlib import aclosing
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from rich.console import Console

from mycelium.adapters.client import Client
from mycelium.adapters.client.connection import Connection
from mycelium.seed import company, story
from mycelium.seed.fleet import working
from tests.archive.orgs import fill
from tests.cli import test_commands
from tests.cli.shell import Shell
from tests.support.company import Company
from tests.support.servers import OPERATOR_KEY


async def through_the_client(url):
    async with Client(url, OPERATOR_KEY) as operator:
        demo = await company.load(operator)
        await story.play(demo, Console(quiet=True))
        sample, toured = [await Company.onboard(operator, slug=slug) for slug in ("sample", "toured")]
        await fill(sample)
        await sample.ben.remember("Tokens leak into the log", "Mask them", visibility="TEAM")
        await sample.ben.create_room("incident", visibility="PRIVATE")
        await sample.ben.write_note("incident", "decisions/keys", "Rotate every key")
        return {
            demo.company.slug: {"admin": demo.admin.key},
            "sample": {name: getattr(sample, name).key for name in ("admin", "ana", "ben", "dee")},
            "toured": {name: getattr(toured, name).key for name in ("admin", "ana", "ben", "cy")},
        }


def through_the_commands(shell, keys):
    working.FRESH_FOR = timedelta(days=1)  # Or its answers would expire between two looks.
    shell("fleet", "--load", "--pace", 0, "--rounds", 40)
    people = {name: shell.with_key(key) for name, key in keys.items()}
    with patch.object(Connection, "subscribe", first_result):  # Or the tours' `--follow` would never end.
        for tour in ("org", "memory", "coordination", "rooms"):
            getattr(test_commands, f"tour_{tour}")(**people)


async def first_result(*arguments, subscribe=Connection.subscribe):
    async with aclosing(subscribe(*arguments)) as stream:
        first = await anext(stream)
    yield first


if __name__ == "__main__":
    url, home = sys.argv[1:]
    os.chdir(home)
    keys = asyncio.run(through_the_client(url))
    through_the_commands(Shell(Path(home), url), keys["toured"])
    print(json.dumps(keys))
