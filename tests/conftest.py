import gc
import json
import os
import secrets
import signal
import zlib
from types import SimpleNamespace

import pytest
from hypothesis.internal.conjecture import providers

pytest.register_assert_rewrite("tests.support")
gc.set_threshold(50_000)  # With Python's default, a worker spends much of its time collecting garbage.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the command does, or NumPy's threads would spin.
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores Ctrl-C, as its children would.

from mycelium.adapters.client import Client  # noqa: E402
from tests.cli.shell import Shell  # noqa: E402
from tests.support.company import DEPENDENCIES, TEAMS, Company, start  # noqa: E402
from tests.support.servers import OPERATOR_KEY, threaded_server  # noqa: E402

# Files that take minutes, and folders whose files take up to one.
LONGEST = ("server/test_bad_input.py", "server/test_lifecycle.py", "seed/test_fleet.py", "sso/test_single_sign_on.py")
SLOW = ("cli/", "clients/", "code/", "connect/", "console/", "database/", "eval/", "forge/", "graph/", "hooks/")
SLOW += ("importers/", "mcp/", "negotiation/", "releases/", "rooms/", "seed/", "server/", "solve/")


@pytest.hookimpl(optionalhook=True, wrapper=True)
def pytest_xdist_auto_num_workers():
    """Two workers for each core, since tests also wait. PYTEST_XDIST_AUTO_NUM_WORKERS overrides that."""
    cores = yield
    return cores if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ else 2 * cores


def pytest_collection_modifyitems(items):
    """Mixes the files in a fixed order, so that some compute while others wait. A run ends with short files only."""

    def start_time(item):
        file = item.nodeid.removeprefix("tests/").partition("::")[0]
        latest = 0.4 if file in LONGEST else 0.75 if file.startswith(SLOW) else 1
        return latest * zlib.crc32(file.encode())

    items.sort(key=start_time)


def pytest_collection_finish():
    gc.freeze()  # The modules and the collected tests last to the end, so no collection needs to scan them.


@pytest.fixture(scope="session", autouse=True)
def no_saved_login(tmp_path_factory, pytestconfig):
    """No test reads or writes the settings of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        for name in list(os.environ):  # Nor reaches their forge, or takes the job that runs it for its own.
            if name.startswith(("GH_", "GITHUB_", "GITEA_", "FORGEJO_")):
                patch.delenv(name)
        # The secret scanner takes seconds to compile its rules, so all workers and scratch homes share the result.
        patch.setenv("KF_RULE_CACHE_DIR", str(pytestconfig.cache.mkdir("secret-rules")))
        yield


@pytest.fixture(scope="session", autouse=True)
def fixed_examples():
    """Hypothesis mixes in the constants of all loaded modules, so a seed's examples would depend on what ran before."""
    with pytest.MonkeyPatch.context() as patch:
        if "FUZZ_SECONDS" not in os.environ:
            patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with threaded_server(tmp_path_factory.mktemp("data")) as running:
        running.keep_log(False)
        yield running


@pytest.fixture(scope="module")
def server(shared_server):
    """A real server, database and model, one for each worker. Each test module finds it empty, at the real time."""
    yield shared_server
    shared_server.reset()


@pytest.fixture(scope="module")
def database_log(server):
    """For a module that looks at what is on the disk."""
    server.keep_log(True)
    yield
    server.keep_log(False)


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


@pytest.fixture
def shell(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(tmp_path, server.url)


@pytest.fixture
def people(shell):
    """A shell for the admin of a new org, and for some of its members."""
    spec = json.dumps({"teams": TEAMS, "dependencies": DEPENDENCIES})
    admin = shell.with_key(shell("org", "create", f"org-{secrets.token_hex(4)}", "-", input=spec))
    members = {name: shell.with_key(admin("key", "create", name)) for name in ("ana", "ben", "cy")}
    return SimpleNamespace(admin=admin, **members)


@pytest.fixture
def admin(people):
    return people.admin


@pytest.fixture(scope="session")
def gitea():
    from tests.forge.gitea import running

    with running() as server:
        yield server


@pytest.fixture
def github(tmp_path_factory):
    from tests.forge.github import running

    with running(tmp_path_factory.mktemp("github")) as server:
        yield server


@pytest.fixture(params=["gitea", "github"])
def hosted(request):
    """An empty public repository: once on a real Gitea, and once on the stand-in for GitHub."""
    return request.getfixturevalue(request.param).repository()
