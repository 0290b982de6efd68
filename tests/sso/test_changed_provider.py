"""Work that began under one provider's settings never uses the next provider's secret."""

import pytest
from pydantic import SecretStr

from mycelium.gate import transact
from mycelium.graph import Step
from mycelium.org import stored_secrets
from mycelium.org.sso import config
from mycelium.org.sso.errors import SsoError

_STORE = Step("test.store_sso_config", "CREATE (c:SsoConfig) SET c = $settings")


async def test_the_new_secret_is_not_sent_to_the_former_issuer(co, server):
    janitor = await server.run(server.registry.janitor(co.slug))
    former = config.SsoConfig(id="sso", created_at=server.now(), issuer="https://localhost:1/former", client_id="app")

    async def replace(change):
        change.do(_STORE, settings=former.model_copy(update={"issuer": "https://localhost:1/next"}))
        stored_secrets.store(change, config.CLIENT_SECRET, SecretStr("for the next provider"))

    await server.run(transact("replace the provider", janitor, replace))

    with pytest.raises(SsoError, match="have just changed"):
        await server.run(config.provider_of(janitor, former))
