import os

import pytest

from mycelium.adapters.client import Client
from tests.sso import rig as deployment
from tests.sso.people import SsoOrg
from tests.support.servers import OPERATOR_KEY


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    if not (deployment.NGINX and deployment.HAS_PROVIDER):
        missing = "`make provider`" if deployment.NGINX else "nginx on PATH, or its path in TEST_NGINX"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The tests of single sign-on need {missing}.")
    with pytest.MonkeyPatch.context() as patch, deployment.running(tmp_path_factory.mktemp("rig"), patch) as running:
        yield running


@pytest.fixture
async def org(rig):
    async with Client(rig.url, OPERATOR_KEY) as operator:
        org = await SsoOrg.create(rig, operator)
        yield org
        await rig.control(faults={})
        await operator.delete_org(org.slug)  # Or the quick janitors would renew its people for the rest of the run.
