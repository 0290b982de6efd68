"""What became of each commit so far. It is a temporary database on disk, so memory does not grow with history."""

import sqlite3
from typing import NamedTuple


class Fate(NamedTuple):
    sha: str
    memory: str | None
    """The external id of the memory that it became."""
    undid: list[str]
    """For a revert, the commits that it took out."""
    reverted: bool
    title: str
    explanation: str
    """These two are what its memory says, and are empty if it has none."""


class Ledger:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            """
            CREATE TABLE commits (
                subject TEXT, sha TEXT UNIQUE, memory TEXT, undid TEXT, reverted INT, title TEXT, explanation TEXT
            );
            CREATE INDEX by_subject ON commits (subject);
            """
        )

    def close(self) -> None:
        self._db.close()

    def add(self, subject: str, fate: Fate) -> None:
        row = (subject, fate.sha, fate.memory, " ".join(fate.undid), fate.reverted, fate.title, fate.explanation)
        self._db.execute("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def mark(self, sha: str, *, reverted: bool) -> None:
        self._db.execute("UPDATE commits SET reverted = ? WHERE sha = ?", (reverted, sha))

    def by_sha(self, prefix: str) -> Fate | None:
        """None for an abbreviation that fits two."""
        found = self._select("sha >= ? AND sha < ? LIMIT 2", prefix, f"{prefix}g")
        return found[0] if len(found) == 1 else None

    def by_subject(self, subject: str) -> Fate | None:
        """The latest."""
        return next(iter(self._select("subject = ? ORDER BY rowid DESC LIMIT 1", subject)), None)

    def _select(self, condition: str, *values: str) -> list[Fate]:
        rows = self._db.execute(f"SELECT * FROM commits WHERE {condition}", values)
        return [Fate(sha, memory, undid.split(), bool(gone), *text) for _, sha, memory, undid, gone, *text in rows]
