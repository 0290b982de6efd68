"""The queries that find out each kind of fact."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mycelium.eval.faults.history import Fact, Line, Topic, Value

PROJECT = "example.com/shop"
FOUND = ("found",)

_BY_MEANING = "query ($text: String!) { recall(text: $text, method: VECTOR_ONLY) { hits { memory { solution } } } }"
_BY_WORDS = (
    "query ($text: String!) { recall(text: $text) { hits { memory { solution } } warnings { memory { solution } } } }"
)
_ANCHORS = "anchors { path added removed deadEnd }"
_CHECK = f"query ($edit: FootprintInput!) {{ check(footprint: $edit) {{ warnings {{ memory {{ {_ANCHORS} }} }} }} }}"
_DRAFTS = f"{{ drafts(first: 100) {{ nodes {{ command {_ANCHORS} }} }} }}"
_WORKS = "{ works { nodes { person { name } files { path content } } } }"
_COLLISIONS = "{ collisions { nodes { works { person { name } } } } }"
_FILES = "query ($id: ID!) { session(id: $id) { files } }"
_VIEWER = "{ viewer { person { name } } org { slug } }"
_ACCENTS = str.maketrans("aeiouy", "àèìòùý")


class Viewer(NamedTuple):
    name: str
    headers: Mapping[str, str]

    @classmethod
    def with_key(cls, name: str, key: str) -> "Viewer":
        return cls(name, {"authorization": f"Bearer {key}"})


@dataclass(frozen=True)
class Probe:
    topic: Topic
    subject: str
    viewer: Viewer = field(hash=False)
    document: str
    read: Callable[[Line], Iterable[str]]
    variables: Line = field(default_factory=dict, hash=False)

    @property
    def fact(self) -> Fact:
        return Fact(self.topic, self.subject, self.viewer.name)


Expected = dict[Probe, Value]


def by_meaning(viewer: Viewer, mark: str, problem: str) -> Probe:
    """Find the memory whose solution has `mark`. The model ignores the accents, but with them no word matches."""
    return Probe(Topic.MEANING, mark, viewer, _BY_MEANING, _having(mark), {"text": problem.translate(_ACCENTS)})


def by_words(viewer: Viewer, mark: str) -> Probe:
    """Find a memory by a name in its solution. Only its problem is embedded, so no vector leads there."""
    return Probe(Topic.WORDS, mark, viewer, _BY_WORDS, _having(mark), {"text": mark})


def _having(mark: str) -> Callable[[Line], Value]:
    def read(data: Line) -> Value:
        shown = (each["memory"] for listed in data["recall"].values() for each in listed)
        return FOUND if any(memory and mark in memory["solution"] for memory in shown) else ()

    return read


def undoing(viewer: Viewer, anchors: Line) -> Probe:
    """Check an edit that undoes a change, and show all the anchors of each memory that it is warned of."""

    def read(data: Line) -> list[str]:
        return [_describe(anchor) for warning in data["check"]["warnings"] for anchor in warning["memory"]["anchors"]]

    files = [file | {"added": file["removed"], "removed": file["added"]} for file in anchors["files"]]
    return Probe(Topic.ANCHORS, files[0]["path"], viewer, _CHECK, read, {"edit": {"project": PROJECT, "files": files}})


def draft(viewer: Viewer, command: str) -> Probe:
    def read(data: Line) -> list[str]:
        drafts = [each for each in data["drafts"]["nodes"] if each["command"] == command]
        return [_describe(anchor) for each in drafts for anchor in each["anchors"]]

    return Probe(Topic.DRAFT, command, viewer, _DRAFTS, read)


def described(anchors: Line) -> Value:
    """What `undoing` and `draft` show of the anchors that were saved from this input."""
    dead_ends = [file | {"deadEnd": True} for change in anchors["deadEnds"] for file in change["files"]]
    return tuple(map(_describe, (*anchors["files"], *dead_ends)))


def _describe(anchor: Line) -> str:
    return f"{anchor['path']} +{anchor['added']} -{anchor['removed']}{' (dead end)' if anchor.get('deadEnd') else ''}"


def works(viewer: Viewer, org: str) -> Probe:
    def read(data: Line) -> list[str]:
        return [changed_file(work["person"]["name"], file) for work in data["works"]["nodes"] for file in work["files"]]

    return Probe(Topic.WORK, org, viewer, _WORKS, read)


def changed_file(person: str, file: Line) -> str:
    return f"{person}: {file['path']} {file['content']}"


def collisions(viewer: Viewer, org: str) -> Probe:
    def read(data: Line) -> list[str]:
        return [pair(work["person"]["name"] for work in each["works"]) for each in data["collisions"]["nodes"]]

    return Probe(Topic.COLLISIONS, org, viewer, _COLLISIONS, read)


def pair(people: Iterable[str]) -> str:
    return " and ".join(sorted(people))


def touched(viewer: Viewer, session: str, path: str) -> Probe:
    def read(data: Line) -> Value:
        return FOUND if path in data["session"]["files"] else ()

    return Probe(Topic.TOUCHED, path, viewer, _FILES, read, {"id": session})


def signed_in(viewer: Viewer, tag: str) -> Probe:
    """Show who the viewer's cookie or key belongs to, as `north/ana`."""
    return Probe(Topic.SIGN_IN, tag, viewer, _VIEWER, lambda d: [f"{d['org']['slug']}/{d['viewer']['person']['name']}"])
