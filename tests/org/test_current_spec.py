"""`orgSpec`: the org, written as a spec."""

import pytest
import yaml

from mycelium.adapters.importers.org import spec
from mycelium.adapters.importers.org.findings import Findings
from tests.support.company import Company, rejected
from tests.support.specs import complicate


async def read_back(admin, folder):
    current, findings = await admin.org_spec(), Findings()
    (path := folder / "org.yaml").write_text(current.text, encoding="utf-8")
    described = spec.load(path, findings)
    assert findings.problems == []
    return described | {"expected_version": current.directory_version}


@pytest.mark.parametrize("first_admin", ["org-admin", "root"])
async def test_applying_it_unchanged_changes_nothing(co, tmp_path, first_admin):
    await complicate(co)
    await co.admin.change_org(people=[{"name": "org-admin", "rename_to": first_admin}])

    assert (await co.admin.apply_org_spec(**await read_back(co.admin, tmp_path))).change is None


async def test_it_holds_enough_to_create_the_org_again(co, operator, tmp_path):
    await complicate(co)
    described = await read_back(co.admin, tmp_path)
    twin = await Company.onboard(operator, [], [])
    await twin.admin.apply_org_spec(**described | {"expected_version": None})

    text = (await twin.admin.org_spec()).text
    assert text == (await co.admin.org_spec()).text
    [payments] = [team for team in yaml.safe_load(text)["teams"] if team["name"] == "payments"]
    assert payments["components"] == [
        {"name": "billing", "repositories": ["example.com/acme/shop"], "paths": ["/billing/", "!*.md", "**/[ab].py"]},
        "ledger",
    ]


async def test_its_version_keeps_it_from_undoing_a_later_change(co, tmp_path):
    loaded = await read_back(co.admin, tmp_path)
    await co.admin.change_org(teams=[{"name": "risk", "add": True}])

    with rejected("VERSION_CONFLICT expectedVersion"):
        await co.admin.apply_org_spec(**loaded)
    assert "risk" in (await co.admin.org_spec()).text
