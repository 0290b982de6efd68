"""A room's chat. A mention, or a reply, lands in that member's inbox."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Annotated

from mycelium.common import limits
from mycelium.common.errors import InputError, Rejected
from mycelium.common.ids import digest, fold, new_id
from mycelium.core import inbox
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.directory import Directory, Person
from mycelium.core.paging import IndexedListing, Page
from mycelium.gate import Change, Command, Lookup, Result, mutation, optional, required
from mycelium.gate.fields import LongText, OwnSession
from mycelium.graph import Read, Record, Step, Unchanged
from mycelium.rooms import rooms
from mycelium.rooms.rooms import KnownRoom, Room

_AT_OR_QUOTED = re.compile(
    r"""
      ^[ \t]*+>[^\n]*                                                       # a quoted line
    | ^[ \t]*+(?P<fence>`{3,}+)[^`\n]*+\n.*?(?:^[ \t]*+(?P=fence)`*+|\Z)    # a code block
    | (?<!`)(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)(?!`)                      # a code span
    | https?://[!-~]++                                                      # a link
    | (?<![0-9A-Za-z._@-])@(?=\S)
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_END_OF_NAME = re.compile(r"(?![0-9a-zà-ɏ_]|[-./@][0-9a-z])")
_LIKE_A_NAME = re.compile(r"[^\W\d_]\w*+(?>(?:[-.]\w++)*)(?!/[^@]|\()")
_LIKE_CODE = re.compile(r"\w*[._]\w|\S+ +(?:decorator|annotation|directive)|\S+\s*\n\s*(?:async|def|class)\b")
_WELL_KNOWN_CODE = re.compile(
    "property|(?:static|class|abstract)method|dataclass|cache|wraps|overload|override|contextmanager|fixture|patch"
    "|deprecated|test|inject|injectable|autowired|transactional|component|bean|entity|nullable|input|output"
    "|param|returns?|throws|ts-ignore|ts-expect-error|media|import|apply|keyframes|font-face|latest",
    re.IGNORECASE,
)
_BETWEEN_MENTIONS = re.compile(r"\S+[ ,&]+(?:and +)?")
_LIKE_A_TYPO = 0.75

_ADD = Step(
    "message.add",
    """
    MATCH (r:Room {id: $message.room_id})
    CREATE (r)-[:HEARD]->(m:Message)
    SET m = $message
    WITH m MATCH (earlier:Message {id: coalesce(m.reply_to_id, 'none')})
    CREATE (m)-[:REPLIES_TO]->(earlier)
    """,
)
_BY_ID = Read("message.by_id", "MATCH (n:Message) WHERE n.id IN $ids RETURN properties(n) AS node")
_MARK_ANSWERED = Step("message.mark_answered", "MATCH (n:Message {id: $message}) SET n.unanswered_in = null")
_QUESTION_MARK = re.compile("[?？]")  # noqa: RUF001
_OPEN_QUESTIONS = 20


class Message(Record):
    room_id: str
    scope: str
    person_id: str
    session_id: str | None = None
    text: str
    mention_ids: tuple[str, ...]
    reply_to_id: str | None = None
    unanswered_in: str | None = None
    """The room's id, for as long as this is a question to which nobody else has replied."""


_LIST = IndexedListing(
    "message.list", "Message", {"room": "n.room_id = $room", "unanswered_in": "n.unanswered_in = $unanswered_in"}
)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Message]:
    return await caller.by_id(Message, _BY_ID, ids)


async def messages(caller: Caller, room: Room, first: int, after: str | None) -> Page[Message]:
    return await _LIST.page_by_id(caller, by_id, first, after, {"room": room.id})


async def open_questions(caller: Caller, room: Room) -> Sequence[Message]:
    return (await _LIST.page_by_id(caller, by_id, _OPEN_QUESTIONS, None, {"unanswered_in": room.id})).nodes


def _after_each_at(text: str) -> dict[int, str]:
    """What follows each @, by the place of the @."""
    ats = [each for each in _AT_OR_QUOTED.finditer(text) if each[0] == "@"][: limits.LIST_ITEMS]
    return {at.start(): text[at.end() : at.end() + limits.NAME + 2] for at in ats}


def _person_at(directory: Directory, text: str) -> Person | None:
    """Names may contain spaces, so the longest wins."""
    tail = fold(text)
    named = (directory.people.named(tail[:end]) for end in range(len(tail), 0, -1) if _END_OF_NAME.match(tail, end))
    return next((person for person in named if person and person.active), None)


def mentioned(directory: Directory, text: str) -> list[Person]:
    """The active people named after an @, outside quotes and code."""
    found = (_person_at(directory, tail) for tail in _after_each_at(text).values())
    return list({person.id: person for person in found if person}.values())


def _unknown_names(directory: Directory, text: str) -> Iterator[str]:
    """What looks like code is a name all the same if it is nearly someone's, or is listed straight after a mention."""
    if not (tails := _after_each_at(text)):
        return
    names, mention_at = [fold(person.name) for person in directory.people], None
    for at, tail in tails.items():
        if _person_at(directory, tail):
            mention_at = at
        elif (name := _LIKE_A_NAME.match(tail)) and not _WELL_KNOWN_CODE.fullmatch(name[0]):
            is_listed = mention_at is not None and _BETWEEN_MENTIONS.fullmatch(text, mention_at, at)
            if is_listed or not _LIKE_CODE.match(tail) or get_close_matches(fold(name[0]), names, 1, _LIKE_A_TYPO):
                yield name[0]


def require_known_mentions(directory: Directory, text: str, field: str) -> None:
    """Refuse an @name that is nobody who can take part. A package's scope, a decorator and a number are not names."""
    errors = []
    for name in dict.fromkeys(_unknown_names(directory, text)):
        person = directory.people.ever_named(name)
        cause = f"{person.name} has no key to take part with." if person and not person.retired else None
        message = f"{cause or directory.people.unknown(name)} If it is no mention, put it in `backticks`."
        errors.append(InputError.at(field, code="UNKNOWN_NAME", message=message))
    if errors:
        raise Rejected(*errors)


def add_message(
    change: Change,
    room: Room,
    text: str,
    mentions: Sequence[Person],
    session_id: str | None = None,
    reply_to: Message | None = None,
) -> Message:
    message = Message(
        id=new_id("message"),
        created_at=change.now,
        room_id=room.id,
        scope=room.scope,
        person_id=change.caller.person.id,
        session_id=session_id,
        text=text,
        mention_ids=tuple(person.id for person in mentions),
        reply_to_id=reply_to.id if reply_to else None,
        unanswered_in=room.id if _QUESTION_MARK.search(text) else None,
    )
    change.do(_ADD, message=message)
    if reply_to and reply_to.unanswered_in and reply_to.person_id != message.person_id:
        change.do(_MARK_ANSWERED, message=reply_to.id)
    change.log(ActivityKind.MESSAGE_POSTED, message.id, room.scope, room_id=room.id)
    return message


KnownMessage = Annotated[Message, Lookup("message", by_id, Unchanged("message.as_read", "Message", "scope"))]


class PostMessage(Command):
    """A chat message. The people whom it @mentions or replies to get it in their inboxes."""

    room: KnownRoom = required("The room's name.")
    text: LongText = required("What to say. An @name in code, or on a line that starts with `>`, is no mention.")
    session: OwnSession | None = optional("Your session, which then gets the replies.", alias="session_id")
    reply_to: KnownMessage | None = optional("The message that it answers.", alias="reply_to_id")


@mutation()
async def post_message(change: Change, command: PostMessage) -> Result:
    caller, room, earlier = change.caller, command.room, command.reply_to
    if earlier and earlier.room_id != room.id:
        raise Rejected.at("replyToId", message="That message is in another room.")
    mentions = mentioned(caller.directory, command.text)
    if errors := rooms.access_errors(room, mentions, "text"):
        raise Rejected(*errors)
    rooms.add_caller(change, room)
    own_session_id = command.session.id if command.session else None
    message = add_message(change, room, command.text, mentions, own_session_id, earlier)

    recipients: dict[str, str | None] = dict.fromkeys(message.mention_ids)
    if earlier:
        change.outbox.settle(digest(earlier.id, caller.person.id))
        recipients[earlier.person_id] = earlier.session_id
    recipients.pop(caller.person.id, None)
    event = inbox.event(inbox.Kind.MENTIONED, message.id, change.now, room.scope)
    for person_id, session_id in recipients.items():
        change.outbox.to_session_or_person(session_id, person_id, event.awaiting(digest(message.id, person_id)))
    return {"message": message.id}
