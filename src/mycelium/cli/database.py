"""`mycelium database`: backups, migrations and lost keys. These commands use the database directly, not the API."""

from collections.abc import Coroutine
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from mycelium.cli import remote
from mycelium.cli.declaration import command, confirm, group
from mycelium.cli.options import DryRun, Yes, arg, opt
from mycelium.cli.server import DataDir

app = group("Back up, restore and migrate the whole database, and replace a lost admin key.")

_KEEP_SAFE = "holds every org's private memories, unencrypted, and `forget` does not reach it."


def _run(job: Coroutine[Any, Any, object]) -> object:
    import asyncio
    import signal

    from mycelium.common.errors import StartupError, Unavailable
    from mycelium.graph import DatabaseError

    previous = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        return asyncio.run(job)
    except StartupError as error:
        remote.fail(str(error))
    except (Unavailable, DatabaseError) as error:
        remote.fail(f"{error} {error.__cause__ or ''}".strip(), remote.SERVICE_FAILED)
    except OSError as error:
        remote.fail(f"Cannot use {error.filename or 'the disk'}: {error.strerror}.")
    except KeyboardInterrupt:
        remote.fail("Interrupted.", remote.INTERRUPTED)
    finally:
        signal.signal(signal.SIGTERM, previous)


@command(app, show=lambda made: f"Wrote {made['folder']}. Orgs: {', '.join(made['orgs']) or 'none'}.")
def backup(folder: Annotated[Path, arg("A new folder to write it to.")], data_dir: DataDir = None) -> object:
    """Back up every org and the registry, while the server runs or not."""
    from mycelium.app import backups
    from mycelium.cli import local

    async def job() -> object:
        async with backups.connected(local.settings(data_dir=data_dir), alone=False) as database:
            manifest = await backups.back_up(database, folder)
        remote.warn(f"The backup {_KEEP_SAFE}")
        return {"folder": str(folder), "orgs": manifest.orgs}

    return _run(job())


@command(app, show=lambda made: f"Restored into {made['dataDir']}. Orgs: {', '.join(made['orgs']) or 'none'}.")
def restore(folder: Annotated[Path, arg("From `mycelium database backup`.")], data_dir: DataDir = None) -> object:
    """Restore a backup into a data folder that has no database yet."""
    from mycelium.app import backups
    from mycelium.cli import local

    async def job() -> object:
        settings = local.settings(data_dir=data_dir)
        if settings.database_url:
            remote.fail(
                "This restores the embedded database, but MYCELIUM_DATABASE_URL is set. Unset it, or start that "
                "server from the backup's file: see docs/reference/database.md."
            )
        return {"dataDir": str(settings.data_dir), "orgs": await backups.restore(folder, settings.data_dir)}

    return _run(job())


@command(app, show=lambda done: f"The database {'now' if done['migrated'] else 'already'} has format {done['format']}.")
def migrate(
    data_dir: DataDir = None,
    backup_to: Annotated[Path | None, opt("A new folder for the backup.", show_default="in the data folder")] = None,
    without_backup: Annotated[bool, opt("Skip the backup, as you have your own.", "--without-backup")] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> object:
    """Back up, then bring the data to this release's format. Stop every server first. If interrupted, run it again."""
    from mycelium.app import backups
    from mycelium.cli import local
    from mycelium.graph.exclusion import exclusively
    from mycelium.graph.format import FORMAT
    from mycelium.org import migrations

    if backup_to and without_backup:
        remote.fail("Give --backup-to or --without-backup, not both.")

    async def job() -> object:
        settings = local.settings(data_dir=data_dir)
        async with (
            backups.connected(settings, alone=True) as database,
            exclusively(database, "migration", lambda: remote.warn("Another migration is running. Waiting for it.")),
        ):
            state = await migrations.state_of(database)
            state.require_known()
            oldest = await migrations.oldest_format(database)
            if oldest == FORMAT and state.backup is None:
                return {"migrated": False, "format": FORMAT, "backup": None}
            if (kept := state.backup) is None:
                name = f"format-{oldest}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
                kept = "" if without_backup else str((backup_to or settings.data_dir / "backups" / name).absolute())
                first = f"back up to {kept}, and then " if kept else ""
                changes = "; ".join(migrations.summaries(oldest))
                confirm(f"{first}migrate every org from format {oldest} to {changes}.", yes, dry_run)
                if kept:
                    await backups.back_up(database, Path(kept))
                await migrations.begin(database, kept)
            else:
                confirm(f"resume the migration to format {FORMAT}.", yes, dry_run)
            if kept:
                remote.warn(f"Delete the backup {kept} once all is well: it {_KEEP_SAFE}")
            await migrations.migrate(database, lambda slug: remote.say(f"{slug}: migrated"))
            return {"migrated": True, "format": FORMAT, "backup": kept or None}

    return _run(job())


@command(app, show=lambda found: "\n".join(found["orgs"]) or "There are no orgs.")
def orgs(data_dir: DataDir = None) -> object:
    """List the orgs, while the server runs or not."""
    from mycelium.app import backups
    from mycelium.cli import local
    from mycelium.org import migrations

    async def job() -> object:
        async with backups.connected(local.settings(data_dir=data_dir), alone=False) as database:
            (await migrations.state_of(database)).require_known()
            return {"orgs": list(await migrations.orgs_in(database))}

    return _run(job())


@command(app, show="{key}")
def admin_key(slug: Annotated[str, arg("The org.")], data_dir: DataDir = None) -> object:
    """Make a new admin key for an org that has lost its own, and print it. The server may be running."""
    from mycelium.app import backups
    from mycelium.cli import local
    from mycelium.org import recovery

    async def job() -> object:
        async with backups.connected(local.settings(data_dir=data_dir), alone=False) as database:
            stored, key = await recovery.new_admin_key(database, slug, datetime.now(UTC))
        return {"keyId": stored.id, "key": key}

    return _run(job())
