"""Text as agents paste it, in every field that takes text. The fields come from the schema, so none is forgotten."""

from itertools import product

import httpx
import pytest
from graphql import (
    get_nullable_type,
    is_input_object_type,
    is_list_type,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.world import FIELDS, MUTATIONS, World

ONE_LINE = "'\"}) DETACH DELETE n // $rows $s0_x `a` /* @f:(-b|*) %s {0} 数据库 🍄 É\\"
PASTED = [
    "",
    ONE_LINE,
    f'Traceback (most recent call last):\r\n\t File "C:\\new\\u.py"\n\x1b[31mKeyError\x1b[0m: \x01\u2028{ONE_LINE}',
    "a\x00b \ud83d c \udc80",
]
FRAGMENTS = [*ONE_LINE.split(), *PASTED, " ", "\n", "\x00", "\udfff", "\u202e", "\ufeff", "İ", "ß", "ﷺ", "²", "null"]


def text_paths(name, kind):
    """The paths to every string that an argument can hold."""
    kind = get_nullable_type(kind)
    if is_list_type(kind):
        inner = text_paths(0, kind.of_type)
    elif is_input_object_type(kind):
        inner = [path for key, field in kind.fields.items() for path in text_paths(key, field.type)]
    else:
        inner = [()] if kind.name in ("String", "ID", "DateTime") else []
    return [(name, *path) for path in inner]


PATHS = {
    name: paths
    for name, field in FIELDS.items()
    if (paths := [path for key, argument in field.args.items() for path in text_paths(key, argument.type)])
}


def replaced(value, path, text):
    if not path:
        return text
    step, *rest = path
    if isinstance(step, int):
        return [replaced(value[0] if value else None, rest, text), *(value or [])[1:]]
    return (value or {}) | {step: replaced((value or {}).get(step), rest, text)}


def faults(world, name, trials):
    """A refusal changes nothing, so valid arguments serve until a write is accepted."""
    found, valid = [], None
    for path, text in trials:
        valid = valid or world.valid(name)
        reply = world.send(name, replaced(valid, path, text))
        if reply.status_code != 200 or '"INTERNAL"' in reply.text:
            found.append((path, text, reply.status_code))
        elif name in MUTATIONS and (data := reply.json()["data"]) and data[name]["receipt"]["accepted"]:
            valid = None
    return found


@pytest.fixture(scope="module")
def world(server):
    with httpx.Client(base_url=server.url, headers={"content-type": "application/json"}, timeout=60) as http:
        yield World(http)


@pytest.mark.parametrize("name", PATHS)
def test_valid_arguments_give_a_whole_answer(world, name):
    answer = world.send(name, world.valid(name)).json()
    assert answer.get("errors") is None
    assert name not in MUTATIONS or answer["data"][name]["receipt"]["errors"] == []


@pytest.mark.parametrize("name", PATHS)
@pytest.mark.long
def test_pasted_text_in_any_field_is_taken_or_refused(world, name):
    assert faults(world, name, product(PATHS[name], PASTED)) == []


@settings(derandomize=True, database=None, deadline=None, max_examples=120)
@given(
    place=st.sampled_from([(name, path) for name, paths in PATHS.items() for path in paths]),
    pieces=st.lists(st.sampled_from(FRAGMENTS) | st.text(st.characters(), max_size=8), min_size=1, max_size=5),
)
def test_any_mixture_of_such_text_is_too(world, place, pieces):
    name, path = place
    assert faults(world, name, [(path, "".join(pieces))]) == []


async def test_cypher_stays_text(co):
    memory = await co.ana.remember(ONE_LINE, ONE_LINE)
    [hit] = (await co.ben.recall(ONE_LINE)).hits
    assert (hit.memory.id, hit.memory.problem, hit.memory.solution) == (memory.id, ONE_LINE, ONE_LINE)


async def test_a_problem_of_20000_characters_is_stored_whole_and_found(co):
    frames = "".join(f'  File "app/step_{number}.py", line {number}, in run\n' for number in range(600))
    problem = f"RecursionError in the importer\n{frames}"[:19_999] + "."
    await co.ana.remember(problem, "Break the cycle.")
    assert [hit.memory.problem for hit in (await co.ben.recall(problem)).hits] == [problem]
