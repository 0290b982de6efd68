import re

import pytest
from graphql import build_schema, is_enum_type

from tests.support.generated import GENERATED, ROOT

SDL = build_schema((ROOT / "schema/schema.graphql").read_text())


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text() == GENERATED[path](), "Run `make generate`."


def test_everything_is_described():
    types = [kind for name, kind in SDL.type_map.items() if not name.startswith("__")]
    fields = {f"{kind}.{name}": field for kind in types for name, field in getattr(kind, "fields", {}).items()}
    arguments = {
        f"{at}({name})": arg for at, field in fields.items() for name, arg in getattr(field, "args", {}).items()
    }
    everything = {kind.name: kind for kind in types} | fields | arguments
    assert [name for name, part in everything.items() if not part.description] == []


def test_every_enum_value_says_more_than_its_name():
    enums = [kind for name, kind in SDL.type_map.items() if is_enum_type(kind) and not name.startswith("__")]
    assert enums
    for kind in enums:
        for name, value in kind.values.items():
            said = set(re.findall("[a-z]+", (value.description or "").lower())) - set(name.lower().split("_"))
            assert len(said) >= 2, f"Describe {kind}.{name}."
