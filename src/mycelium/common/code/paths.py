"""Tells by its path whether a file is a test, prose or generated."""

import re
from functools import lru_cache

_TEST = (
    r"(?i:(?:^|/)(?:t|tests?|testing|specs?|__tests__|__snapshots__|testdata|test[-_]\w+|\w+[-_]tests?|e2e|fixtures)/"
    r"|(?:^|/)(?:test[-_][^/]*|conftest\.py|tests?\.\w+)$|[-_.](?:tests?|spec)\.\w+$)|[a-z](?:Tests?|IT)\.\w+$"
)
_PROSE = (
    r"\.(?:md|mdx|rst|adoc|po|pot)$|(?i:(?:^|/)(?:docs?|documentation)/(?!(?:.*/)?(?:cmakelists|requirements)).*\.txt$)"
    r"|(?:^|/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUT\w+|CHANGE\w+|HISTORY|NEWS|INSTALL|TODO)(?:\.txt)?$"
)
_GENERATED = (
    r"\.(?:lock|lockfile|min\.js|min\.css|js\.map|css\.map|snap|pb\.(?:go|cc|h))$|_pb2(?:_grpc)?\.pyi?$"
    r"|(?:^|/)(?:package-lock\.json|npm-shrinkwrap\.json|packages\.lock\.json|pnpm-lock\.yaml|go(?:\.work)?\.sum)$"
)
_CHANGELOG = r"(?:^|/)(?:CHANGELOG[^/]*|(?i:changelog|changes|news)(?:\.(?:md|rst|txt|adoc))?)$"


@lru_cache(maxsize=20_000)
def is_test(path: str) -> bool:
    return re.search(_TEST, path) is not None


@lru_cache(maxsize=20_000)
def is_prose(path: str) -> bool:
    return re.search(_PROSE, path) is not None


def is_generated(path: str) -> bool:
    """Whether a tool writes the file, as it does a lock file. Its lines come and go without anyone's decision."""
    return re.search(_GENERATED, path) is not None


def is_changelog(path: str) -> bool:
    return re.search(_CHANGELOG, path) is not None


def is_routinely_shared(path: str) -> bool:
    """Whether unrelated changes also touch the file, as they do a lock file or a changelog. Sharing it says nothing."""
    return is_generated(path) or is_changelog(path)
