"""One word for one thing: a flag or a tool's argument has the API's name for it, unless the API has no such thing."""

from graphql import build_schema
from pydantic.alias_generators import to_snake

from mycelium.adapters.mcp.server import build
from tests.support.generated import ROOT, commands

TYPES = build_schema((ROOT / "schema/schema.graphql").read_text()).type_map.values()
API = {
    to_snake(name)
    for type in TYPES
    for field_name, field in getattr(type, "fields", {}).items()
    for name in (field_name, *getattr(field, "args", ()))
}
LOCAL_COMMANDS = {"serve", "demo", "reembed", "fleet", "database", "eval", "mcp", "init", "connect", "why"}
"""Their flags are about this machine."""


def in_api(name):
    """A repeatable flag is singular, and an id or a time may go without its suffix."""
    return any(name + ending in API for ending in ("", "s", "_id", "_ids", "_at"))


def test_flags_have_the_apis_names():
    flags = {
        parameter.opts[0].removeprefix("--").replace("-", "_")
        for words, command in commands()
        if words[0] not in LOCAL_COMMANDS
        for parameter in command.params
        if parameter.param_type_name == "option"
    }
    assert {flag for flag in flags if not in_api(flag)} == {
        *("json", "yes", "dry_run", "follow", "exec", "watch", "overwrite", "by_team"),  # How a command acts
        *("agenda", "preferences", "pitfall", "tip"),  # Short forms of nested input
        *("retire", "link", "review", "no_model", "allow_mass_delete"),  # Importing and syncing
        *("junit", "timeout", "memory_limit", "network", "read", "write", "pass_env", "no_sandbox"),  # A test run
        *("output", "edit_tests"),  # solve
        "diff",  # check: the API takes a diff's footprint
        *("staged", "advise", "comment"),  # check, in a git hook or in CI
        *("reread", "no_forge"),  # What `import git` reads
        *("browser", "new_secret", "operator"),  # Where a credential comes from
        *("erase", "overlap_minutes"),  # Short forms of `erasePerson`, and of the time at which a rotated key ends
    }


async def test_tools_arguments_have_the_apis_names():
    arguments = {name for tool in await build(None).list_tools() for name in tool.input_schema["properties"]}
    assert {name for name in arguments if not in_api(name)} == {
        *("this_project", "escalate_id"),  # How a tool acts
        *("preferences", "pitfalls"),  # Short forms of nested input
    }
