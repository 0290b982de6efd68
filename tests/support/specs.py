"""A spec with many mistakes, and an org with every kind of entry that a spec could lose or misread."""

from tests.support.company import imported

ODD_NAMES = [
    "no",
    "007",
    "null",
    "~",
    "1e3",
    "<<",
    "a: b",
    "#ops",
    "- x",
    "[a, b]",
    'O\'Neil "Jr"',
    "李\xa0雷",
    "a\\b",
    "*",
]


FAULTY = """\
teams:
  - name: payments
    peeple: [cy, cy]
    components:
      - {name: billing, pathes: ["../x"]}
      - {paths: [/ledger/]}
dependencies:
  - {component: billing, dependsOn: ledgr}
"""
EXPECTED = [
    (3, "Did you mean people?"),
    (3, "already a member"),
    (5, "Did you mean paths?"),
    (5, "'../x'"),
    (6, "`name` is missing"),
    (8, "'ledgr'"),
]


async def complicate(co):
    await co.admin.import_memories([imported("1", "An old ticket", "gus")])
    await co.ana.create_agent("scribe")
    await co.ana.create_agent("reviewer")
    await co.ben.create_agent("orphan")
    places = {"repositories": ["git@example.com:acme/shop.git"], "paths": ["/billing/", "!*.md", "**/[ab].py"]}
    await co.admin.change_org(
        teams=[
            {"name": "empty", "add": True},
            {"name": "gone", "add": True, "retired": True},
            {"name": "identity", "rename_to": "access"},
        ],
        people=[
            *({"name": name, "add": True, "teams": ["payments"]} for name in ODD_NAMES),
            {"name": "ci", "add": True},
            {"name": "ben", "retired": True},
            {"name": "cy", "join_teams": ["access"], "add_aliases": ["cy@example.com"]},
            {"name": "reviewer", "teams": ["access"]},
            {"name": "org-admin", "teams": ["payments"]},
        ],
        components=[{"name": "billing", **places}, {"name": "search", "retired": True}],
    )
