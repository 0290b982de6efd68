import os

import pytest

from mycelium.app.browser import BUNDLE
from mycelium.seed.company import load
from tests.console.browsing import CHROMIUM, browsing


@pytest.fixture(scope="session", autouse=True)
def browser_and_console():
    if not (CHROMIUM and BUNDLE.is_dir()):
        missing = "Node, to build the console" if CHROMIUM else "chromium on PATH, or its path in CHROMIUM"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The console's tests need {missing}.")


@pytest.fixture
async def tab(server):
    async with browsing(server.url) as tab:
        yield tab


@pytest.fixture
async def demo(operator):
    """The fictional company. A module's tests share it."""
    return await load(operator)
