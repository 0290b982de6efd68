"""Resumable migrations from older data formats. docs/reference/database.md says how to add one."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from mycelium.common.errors import StartupError
from mycelium.graph import Database, Graph, Guard, NoGraph, Step, Transaction, Unscoped
from mycelium.graph.format import FORMAT, drop_indexes, prepare
from mycelium.org import format_2
from mycelium.org.drafts import REGISTRY
from mycelium.search import sketches

Action = Step | Callable[[Graph], Awaitable[None]]
"""One part of a migration. A `Step` runs exactly once. A function reruns if interrupted, so it must be idempotent."""


@dataclass(frozen=True)
class Migration:
    summary: str
    org: Sequence[Action] = ()
    registry: Sequence[Action] = ()


MIGRATIONS: dict[int, Migration] = {2: Migration(format_2.SUMMARY, format_2.ORG_ACTIONS, format_2.REGISTRY_ACTIONS)}
"""Keyed by the format that each migration produces. Never change one that has been released."""


class _Progress:
    """Queries that read and save how far a graph's migration has got, so that an interrupted one can resume.

    The graph's root node holds `format`, the target, and `migration_step`, the number of actions that are done.
    """

    def __init__(self, subject: str, label: str) -> None:
        match, name = f"MATCH (n:{label})", f"{subject}.migration"
        self.read = Unscoped(
            f"{name}_state", f"{match} RETURN n.format AS format, coalesce(n.migration_step, -1) AS step"
        )
        self.at = Guard(f"{name}_at", f"{match} WHERE n.format = $format AND coalesce(n.migration_step, -1) = $step")
        self.move = Step(f"{name}_move", f"{match} SET n.format = $format, n.migration_step = $step")
        self.end = Step(f"{name}_end", f"{match} SET n.migration_step = null")


_ORG, _REGISTRY = _Progress("org", "Org"), _Progress("registry", "Registry")
_NOT_MIGRATING = -1

_STATE = Unscoped("registry.state", "MATCH (r:Registry) RETURN r.format AS format, r.backup AS backup")
_ORGS = Unscoped("registry.orgs", "MATCH (e:Entry) WHERE e.ready RETURN e.slug AS slug, e.graph AS graph ORDER BY slug")
_BEGIN = Step("registry.migration_begin", "MATCH (r:Registry) SET r.backup = $backup")
_DISCARD_DRAFTS = Step("registry.discard_drafts", "MATCH (e:Entry) WHERE NOT e.ready SET e.discarded = true")
_FINISH = Step("registry.migration_finish", "MATCH (r:Registry) SET r.backup = null")


@dataclass(frozen=True)
class State:
    format: int
    backup: str | None
    """Set while a migration is unfinished: the backup's location, or an empty string if none was taken."""

    def require_known(self) -> None:
        if self.format > FORMAT:
            raise StartupError(
                f"The database has data format {self.format}; this release reads {FORMAT}. Upgrade Mycelium."
            )

    def require_current(self) -> None:
        self.require_known()
        if self.backup is not None:
            raise StartupError("A migration of the database is not finished. `mycelium database migrate` resumes it.")
        if self.format < FORMAT:
            raise StartupError(
                f"The database has data format {self.format}; this release reads {FORMAT}. "
                "Stop every server, and run `mycelium database migrate`."
            )


async def state_of(database: Database) -> State:
    try:
        [row] = await database.graph(REGISTRY).read(_STATE)
    except (NoGraph, ValueError):
        raise StartupError("This database holds no data of Mycelium's.") from None
    return State(**row)


async def orgs_in(database: Database) -> dict[str, Graph]:
    return {row["slug"]: database.graph(row["graph"]) for row in await database.graph(REGISTRY).read(_ORGS)}


async def oldest_format(database: Database) -> int:
    """The lowest format of the registry and all orgs. An old server left running can add an org after a migration."""
    formats = [(await graph.read(_ORG.read))[0]["format"] for graph in (await orgs_in(database)).values()]
    for format in formats:
        State(format, None).require_known()
    return min([(await state_of(database)).format, *formats])


def summaries(after: int) -> list[str]:
    return [f"{format}: {MIGRATIONS[format].summary}" for format in range(after + 1, FORMAT + 1)]


async def begin(database: Database, backup: str) -> None:
    """Record that a migration has begun. Servers refuse to start until `migrate` finishes."""
    await database.graph(REGISTRY).do(_BEGIN, backup=backup)


async def migrate(database: Database, report: Callable[[str], None]) -> None:
    """Migrate the registry and every org, calling `report` with each finished slug. Safe to interrupt and rerun."""
    registry = database.graph(REGISTRY)
    await _advance(registry, _REGISTRY, lambda migration: migration.registry)
    await registry.do(_DISCARD_DRAFTS)  # Exports and restores that were open have the old format.
    for slug, graph in (await orgs_in(database)).items():
        [at] = await graph.read(_ORG.read)
        if at != {"format": FORMAT, "step": _NOT_MIGRATING}:
            await drop_indexes(graph)
            await _advance(graph, _ORG, lambda migration: migration.org)
            await prepare(graph)
            await sketches.rebuild(graph, await sketches.measured_centre(graph))
            await graph.do(_ORG.end)
        report(slug)
    await registry.do(_REGISTRY.end)
    await registry.do(_FINISH)


async def migrate_restored(graph: Graph) -> None:
    """Migrate the graph of an export that is being restored. It has no indexes yet, so none are rebuilt."""
    await _advance(graph, _ORG, lambda migration: migration.org)
    await graph.do(_ORG.end)


async def _advance(graph: Graph, progress: _Progress, actions_of: Callable[[Migration], Sequence[Action]]) -> None:
    """Run the remaining actions. `format` is raised first, so the previous release refuses a half-migrated graph."""
    while True:
        [at] = await graph.read(progress.read)
        format, step = at["format"], at["step"]
        transaction = Transaction(f"migrate from format {format}, step {step}")
        transaction.require(progress.at, **at)
        if step != _NOT_MIGRATING and (left := actions_of(MIGRATIONS[format])[step:]):
            if isinstance(left[0], Step):
                transaction.do(left[0])
            else:
                await left[0](graph)
            transaction.do(progress.move, format=format, step=step + 1)
        elif format < FORMAT:
            transaction.do(progress.move, format=format + 1, step=0)
        else:
            return
        await graph.commit(transaction)
