"""The generator of the client: its committed output, its conventions on a later schema, and its errors."""

import importlib
import inspect
import json
import shutil
import subprocess
import sys
from contextlib import aclosing
from datetime import UTC, datetime

import graphql
import pytest

from mycelium.adapters import client as api
from tools.client_generator import generate
from tools.client_generator.overrides import FILE, Overrides
from tools.client_generator.source import FOLDER, ROOT, GeneratorError

SDL = (ROOT / "schema/schema.graphql").read_text("utf-8")
ADDITIONS = r"""
enum Colour { RED GREEN }
input PlaceInput { from: String! sha256sum: String within: PlaceInput }
input PinStickerInput {
  colour: Colour! = RED
  "What it says, as in C:\\new or \"\"\"this\"\"\" or \"that\""
  text: String!
  in: [PlaceInput!] = []
  boardId: ID!
}
input PeelStickerInput { stickerId: ID! }
input ShareBoardInput { boardId: ID! }
type Board { name: String! stickers: [Sticker!]! history(first: Int! = 5): ActivityConnection! }
type Sticker {
  text: String! colour: Colour! json: String p95Ms: Int board: Board!
  author: Person excerpt(length: Int!): String!
}
type StickerConnection { nodes: [Sticker!]! pageInfo: PageInfo! totalCount: Int! }
type StickerPayload { receipt: Receipt! sticker: Sticker }
type ShareBoardPayload { receipt: Receipt! url: String accessToken: String }
type StickerPinned implements InboxEvent & Node {
  id: ID! cursor: String! at: DateTime! brief: String! sticker: Sticker! message: String! type: Colour!
}
extend type Mutation {
  "Pin a sticker."
  pinSticker(input: PinStickerInput!): StickerPayload!
  peelSticker(input: PeelStickerInput!): ReceiptPayload!
  shareBoard(input: ShareBoardInput!): ShareBoardPayload!
}
extend type Query { board(name: String!): Board stickers(first: Int! = 7): StickerConnection! stickerCount: Int! }
extend type Subscription { stickers(board: String!): Sticker! }
extend type Brain { mood: Float! }
extend type Team { motto: String }
extend type NoticePayload { reached: Int! }
extend input EndNoticeInput { reason: String = null }
"""
LATER = graphql.build_schema(SDL + ADDITIONS)
AT = "2026-01-02T00:00:00+00:00"
RECEIPT = {"id": "r1", "mutation": "any", "at": AT, "accepted": True, "errors": [], "removals": []}
TEAM = {"id": "t1", "name": "payments", "motto": "Pay once"}
ANA = {"id": "p1", "name": "ana", "teams": [TEAM]}
STICKER = {"text": "Hello", "colour": "GREEN", "json": "{}", "p95Ms": 3, "author": ANA}


def test_the_committed_client_is_current():
    committed = {file.name: file.read_text("utf-8") for file in FOLDER.glob("*.py")}
    assert committed == generate(SDL, Overrides.load()), "Run `make generate`."


def test_the_generator_does_not_import_the_client():
    """So that it can replace a client that is broken."""
    code = "import sys; sys.modules['mycelium.adapters.client'] = None; import tools.client_generator"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    """The client's package, generated from the later schema with today's overrides."""
    package = tmp_path_factory.mktemp("generated") / "later_client"
    shutil.copytree(FOLDER.parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in generate(SDL + ADDITIONS, Overrides.load()).items():
        (package / "generated" / name).write_text(text, "utf-8")
    for file in package.rglob("*.py"):
        file.write_text(file.read_text("utf-8").replace(api.__name__, package.name), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(package.parent)
        return importlib.import_module(package.name)


@pytest.fixture
async def client(later):
    class Offline(later.Client):
        """Runs each document on the later schema. `root` has the root fields' values."""

        async def execute(self, document, variables=None):
            self.sent = json.loads(json.dumps(variables))
            result = graphql.graphql_sync(LATER, document, self.root, variable_values=self.sent)
            assert result.errors is None
            return result.data

        async def subscribe(self, document, variables=None):
            yield await self.execute(document, variables)
            raise later.Unavailable("The server has gone.")

    async with Offline("http://localhost", "") as client:
        yield client


async def test_a_new_mutation_takes_its_inputs_fields_and_returns_its_payloads_field(later, client):
    client.root = {"pinSticker": {"receipt": RECEIPT, "sticker": STICKER}}
    place = later.PlaceInput(from_="top", within={"from_": "left", "sha256sum": "ab"})
    sticker = await client.pin_sticker("Hello", "b1", in_=[place])
    sent_place = {"from": "top", "within": {"from": "left", "sha256sum": "ab"}}
    assert client.sent == {"input": {"text": "Hello", "boardId": "b1", "colour": "RED", "in": [sent_place]}}
    assert (type(sticker), sticker.colour, sticker.json_, sticker.p95_ms) == (later.Sticker, "GREEN", "{}", 3)
    assert sticker.author.teams[0].motto == "Pay once"
    assert later.PlaceInput.__required_keys__ == {"from_"}
    assert inspect.getdoc(client.pin_sticker).startswith("Pin a sticker.")
    assert r'text: What it says, as in C:\new or """this""" or "that"' in inspect.getdoc(client.pin_sticker)
    with pytest.raises(TypeError, match="positional"):
        await client.pin_sticker("Hello", "b1", "GREEN")


async def test_other_payloads_give_the_receipt_or_a_model_that_hides_its_secrets(later, client):
    client.root = {"peelSticker": {"receipt": RECEIPT}, "shareBoard": {"receipt": RECEIPT, "accessToken": "hush"}}
    assert type(await client.peel_sticker("s1")) is later.Receipt
    shared = await client.share_board("b1")
    assert (shared.access_token, repr(shared)) == ("hush", "ShareBoardPayload(url=None)")


def test_a_released_method_gains_an_argument_and_keeps_its_result(later):
    signature = inspect.signature(later.Client.end_notice)
    assert signature.parameters["reason"].kind is inspect.Parameter.KEYWORD_ONLY
    assert signature.return_annotation is later.Notice


async def test_new_queries_follow_links_up_to_a_cycle(later, client):
    page = {"nodes": [STICKER], "pageInfo": {"hasNextPage": False}, "totalCount": 1}
    board = {"name": "ideas", "stickers": [STICKER]}
    client.root = {"board": board, "stickers": page, "stickerCount": 0, "brain": {"mood": 0.5}}
    assert (await client.board("ideas")).stickers[0].text == "Hello"
    assert list(later.Board.model_fields) == ["name", "stickers"]
    assert {"board", "excerpt"}.isdisjoint(later.Sticker.model_fields)
    assert ((await client.stickers()).total_count, client.sent) == (1, {"first": 7})
    assert (await client.sticker_count(), await client.mood()) == (0, 0.5)
    assert await client.catch_up("no such room") is None


async def test_a_new_event_joins_the_union_even_if_its_fields_clash_with_anothers(later, client):
    common = {"id": "e1", "cursor": "c1", "at": AT, "brief": "Look."}
    pinned = {"__typename": "StickerPinned", "sticker": STICKER, "message": "No Message", "type": "RED"}
    client.root = {"waiting": [common | pinned]}
    [event] = await client.waiting()
    assert (type(event), event.type, event.type_) == (later.StickerPinned, "StickerPinned", "RED")
    assert (event.sticker.text, event.message) == ("Hello", "No Message")
    assert event.model_dump(by_alias=True)["message"] == "No Message"


async def test_a_subscription_without_a_cursor_reports_an_outage(later, client):
    client.root = {"stickers": STICKER}
    async with aclosing(client.follow_stickers("ideas")) as stream:
        assert (await anext(stream)).text == "Hello"
        with pytest.raises(later.Unavailable):
            await anext(stream)


def test_the_order_of_an_inputs_fields_moves_no_positional_argument():
    document = graphql.parse(SDL)
    reversed_inputs = [
        type(node)(name=node.name, fields=node.fields[::-1])
        if isinstance(node, graphql.InputObjectTypeDefinitionNode)
        else node
        for node in document.definitions
    ]
    files = generate("\n".join(map(graphql.print_ast, reversed_inputs)), Overrides.load())
    exec(files["methods.py"], names := {})

    def positions(methods):
        return {
            name: method.__code__.co_varnames[: method.__code__.co_argcount]
            for name, method in inspect.getmembers(methods, inspect.isfunction)
        }

    released = (ROOT / "tests/releases/1.0.0/python.txt").read_text().splitlines()
    moved = positions(names["Methods"]).items() - positions(api.Client).items()
    assert [name for name, _ in moved if f"adapters.client.Client.{name}" in released] == []


def test_a_model_can_be_built_from_the_fields_of_the_first_release():
    ana = api.Person(id="p1", name="ana", teams=[api.Team(id="t1", name="payments")])
    said = api.Message(id="m1", room={"name": "help"}, author=ana, text="Hi", mentions=[], reply_to_id=None)
    assert (said.author.name, said.at) == ("ana", datetime(1970, 1, 1, tzinfo=UTC))
    with pytest.raises(ValueError, match="name"):
        api.Team(id="t1")


@pytest.mark.parametrize(
    ("entry", "mistake", "message"),
    [
        ('Seat = ["person"]', 'Seat = ["persn"]', r"\[links\] Seat names persn, .* Did you mean person\?"),
        ('Seat = ["person"]', 'Chair = ["person"]', "Chair, which is not a known type of the schema"),
        ('Seat = ["person"]', "LineageLink = []", "LineageLink, which is not a known model that a method can return"),
        ('Seat = ["person"]', 'Seat = ["person:RoomRef"]', "RoomRef is the model of Room, so Person needs another"),
        ('Person = ["teams"]', 'Person = ["owner"]', "cycle: Person -> Person"),
        ('omit = ["files"]', 'omit = ["paths"]', "paths, which is not a known field of Session"),
        ('omit = ["files"]', 'skip = ["files"]', "(?s)malformed.*models.Session.skip"),
        ('"ClaimFilesPayload"', '"ClaimPayload"', "ClaimPayload, which is not a known type of the schema"),
        ('FlagPayload = "flag"', 'FlagPayload = "banner"', "banner, which is not a known field of FlagPayload"),
        ('FlagPayload = "flag"', 'BannerPayload = "flag"', "BannerPayload, which is not a known type"),
        ('"Query.org.history"', '"Query.org.past"', "past, which is not a known field of Org"),
        ('"Query.brain"', '"Query.mind"', "mind, which is not a known field of Query"),
        ("inbox.counted", "outbox.counted", "outbox, which is not a known method"),
        ("\nsupersede = [", "\nreplace = [", "replace, which is not a known method"),
        ('["problem", "solution"]', '["problem", "remedy"]', "remember names remedy, which is not a known argument"),
    ],
)
def test_a_wrong_override_is_named(tmp_path, entry, mistake, message):
    (path := tmp_path / FILE.name).write_text(FILE.read_text("utf-8").replace(entry, mistake), "utf-8")
    with pytest.raises(GeneratorError, match=message):
        generate(SDL, Overrides.load(path))


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("extend type Query { key(id: ID!): Key }", "Query.key and Connection both have `key`"),
        ("extend type Query { answer(id: ID!): Answer }", "Mutation.answer and Query.answer both have `answer`"),
        ("type Claim { id: ID! } extend type Query { claim: Claim }", "Claim is the model of ClaimFilesPayload"),
        ("type Response { id: ID! } extend type Query { response: Response }", "has a Response already"),
        ("scalar Blob extend type Team { logo: Blob }", "The scalar Blob has no Python type"),
        ("extend type Mutation { ping: ReceiptPayload! }", "must take one argument, `input: PingInput!`"),
    ],
)
def test_a_schema_that_cannot_be_followed_is_refused(addition, message):
    with pytest.raises(GeneratorError, match=message):
        generate(SDL + addition, Overrides.load())
