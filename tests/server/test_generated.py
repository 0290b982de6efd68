"""Operations made up from the schema: valid ones, with arguments swapped for edge cases and a random selection."""

import json
import random
from collections import Counter

import httpx
import pytest
from graphql import (
    get_named_type,
    get_nullable_type,
    is_abstract_type,
    is_enum_type,
    is_input_object_type,
    is_leaf_type,
    is_list_type,
    is_non_null_type,
    is_required_argument,
)

from mycelium.resolvers.root import schema
from tests.support.world import FIELDS, World, document

OPERATIONS = 2 * len(FIELDS)
EDGES = {
    "Int": [0, 1, 2, -1, 100, 500, 2**31 - 1, -(2**31)],
    "Float": [0, 0.5, 1, -1, 1e-320, 1e12, 1e308, -1e308],
    "Boolean": [True, False],
    "String": ["", " ", "ana", "auth", "core", "hall", "x", "order", "*", "a/../b", "0", "-1", "MA==", "9" * 30],
    "DateTime": [
        "0001-01-01T00:00:00+14:00",
        "9999-12-31T23:59:59-12:00",
        "9999-12-31T23:59:59Z",
        "1969-12-31T00:00:00Z",
        "2020-02-29T12:00:00",
        "2020-02-29",
    ],
}


class Generator:
    def __init__(self, seed, ids):
        self._random, self._edges = random.Random(seed), EDGES | {"ID": [*ids, "", "mem_0"]}

    def arguments(self, fields, valid):
        """Most stay as they are, so that the odd one gets past the others' checks."""
        odds = 1.2 / max(len(fields), 2)
        chosen = {}
        for name, field in fields.items():
            if name in valid and is_input_object_type(get_nullable_type(field.type)):
                chosen[name] = self.arguments(get_nullable_type(field.type).fields, valid[name])
            elif name != "waitSeconds" and (
                self._random.random() < odds or (name not in valid and is_required_argument(field))
            ):
                chosen[name] = self._value(field.type, valid.get(name))
            elif name in valid:
                chosen[name] = valid[name]
        return chosen

    def _value(self, kind, valid):
        if not is_non_null_type(kind) and self._random.random() < 0.1:
            return None
        kind = get_nullable_type(kind)
        if is_list_type(kind):
            items = [self._value(kind.of_type, item) for item in valid or [None]]
            return self._random.choice([[], items, items, items * 2, (valid or items) * 2])
        if is_input_object_type(kind):
            return self.arguments(kind.fields, valid or {})
        return self._random.choice(list(kind.values) if is_enum_type(kind) else self._edges[kind.name])

    def selection(self, kind, depth=4):
        if is_leaf_type(kind := get_named_type(kind)):
            return ""
        if is_abstract_type(kind):
            kind = self._random.choice(schema._schema.get_possible_types(kind))
        names = [name for name, field in kind.fields.items() if depth or is_leaf_type(get_named_type(field.type))]
        calls = []
        for name in self._random.sample(names, min(len(names), 3)):
            field = kind.fields[name]
            given = " ".join(
                f"{key}: {json.dumps(value).strip(chr(34) * is_enum_type(get_named_type(field.args[key].type)))}"
                for key, value in self.arguments(field.args, {}).items()
            )
            calls.append(f"{name}{given and f'({given})'} {self.selection(field.type, depth - 1)}")
        return f"{{ ... on {kind} {{ __typename {' '.join(calls)} }} }}"


@pytest.mark.parametrize("seed", [1])
def test_no_generated_operation_gets_an_internal_error(server, seed):
    names, outcomes, faults = random.Random(seed).sample(list(FIELDS), len(FIELDS)), Counter(), []
    with httpx.Client(base_url=server.url, timeout=60) as http:
        world = World(http)
        generator = Generator(seed, world.one_of_each().values())
        for number in range(OPERATIONS):
            name = names[number % len(names)]
            variables = generator.arguments(FIELDS[name].args, world.valid(name))
            query = document(name, generator.selection(FIELDS[name].type))
            reply = world.send(name, variables, query)
            errors = {error["extensions"]["code"] for error in reply.json().get("errors", ())}
            outcomes.update(errors or ["answered"])
            if reply.status_code != 200 or "INTERNAL" in errors:
                faults.append((name, variables, reply.json()["errors"][0].get("path")))
            if name in ("applyOrgSpec", "changeOrg"):  # It may have removed what valid arguments name.
                world = World(http)
                generator = Generator(f"{seed} {number}", world.one_of_each().values())
    assert faults == []
    assert outcomes["answered"] > OPERATIONS / 2, outcomes
