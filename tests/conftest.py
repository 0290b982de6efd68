import pytest

pytest.register_assert_rewrite("tests.support")

from mycelium.adapters.client import Client  # noqa: E402
from tests.support.company import Company, start  # noqa: E402
from tests.support.servers import OPERATOR_KEY, threaded_server  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def no_saved_login(tmp_path_factory):
    """No test reads or writes the settings of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        # The secret scanner would compile its rules anew for every scratch home.
        patch.setenv("KF_RULE_CACHE_DIR", str(tmp_path_factory.mktemp("rules")))
        yield


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A real server, database and model. A module's tests share it, each in an org of its own."""
    with threaded_server(tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture
async def operator(server):
    async with Client(server.url, OPERATOR_KEY) as client:
        yield client


@pytest.fixture
async def co(operator):
    return await Company.onboard(operator)


@pytest.fixture
async def listener(co):
    """A session that hears what `say` announces."""
    return await start(co.ben, "listen", components=["auth"])


@pytest.fixture
async def say(co):
    speaker = await start(co.ana, "rotate the signing keys")
    return lambda text: co.ana.announce(speaker, "auth", str(text))
