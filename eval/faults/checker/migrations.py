"""Checks that a migration which faults interrupted ended just as an undisturbed one does."""

from collections.abc import Iterator

from mycelium.eval.faults.checker.breaches import Breach, Violation
from mycelium.eval.faults.history import Migration

_SHOWN = 300


def check_migration(migration: Migration) -> Iterator[Violation]:
    name = "after " + "; ".join(f"{fault}, at write {number}" for fault, number in migration.faults)
    differences = {"lacks": migration.expected - migration.found, "gained": migration.found - migration.expected}
    for how, items in differences.items():
        if items:
            yield Breach.MIGRATION, f"{name}, the data {how} {items.total()} items, such as {min(items)[:_SHOWN]}"
    if set(migration.backups) != {True}:
        yield Breach.MIGRATION, f"{name}, there is no backup, or one of data that had changed"
    for log in migration.servers:
        if "Serving" in log or "mycelium database migrate" not in log:
            yield Breach.MIGRATION, f"{name}, a server did not refuse the unfinished data: {log[-_SHOWN:]}"
    for output in migration.errors:
        yield Breach.ANSWER, f"{name}, `database migrate` said: {output[-_SHOWN:]}"
