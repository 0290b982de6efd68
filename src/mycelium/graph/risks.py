"""Finds the settings of a database server that can lose or leak data. docs/reference/database.md lists them."""

from collections.abc import Callable, Iterator
from typing import Any

from redis import exceptions

from mycelium.graph.engine import CHECKED_ROWS, LOG_STATEMENTS_ONLY
from mycelium.graph.wire import READ_TIMEOUT_MS

_TESTED_VERSION = 41603
_LOST_IN_A_CRASH = "a crash of the machine loses acknowledged writes"
_WANTED = {
    "appendonly": ("yes", "a restart loses every write since the last snapshot"),
    "appendfsync": ("always", _LOST_IN_A_CRASH),
    "no-appendfsync-on-rewrite": ("no", _LOST_IN_A_CRASH),
    "maxmemory-policy": ("noeviction", "a whole org is one key, and can be evicted"),
    "replica-read-only": ("yes", "a demoted primary accepts writes, which are lost"),
}


async def risks(server: Any, *, replicated: bool) -> list[str]:
    """Return one warning for each risky setting, and one for each command that the server refuses to run."""
    found: list[str] = []
    checks: dict[tuple[str, ...], Callable[[Any], Iterator[str]]] = {
        ("CONFIG", "GET", *_WANTED, "min-replicas-to-write"): lambda reply: _redis_risks(_paired(reply), replicated),
        ("GRAPH.CONFIG", "GET", "*"): lambda reply: _falkordb_risks(dict(reply)),
        ("MODULE", "LIST"): lambda reply: _module_risks([_paired(module) for module in reply]),
    }
    for command, check in checks.items():
        try:
            found += check(await server.execute_command(*command))
        except exceptions.ResponseError:
            found.append(f"{' '.join(command[:2])} is refused, so the settings that it shows are unchecked.")
    return found


def _paired(words: list[Any]) -> dict[str, Any]:
    return dict(zip(words[::2], words[1::2], strict=True))


def _redis_risks(settings: dict[str, str], replicated: bool) -> Iterator[str]:
    for name, (wanted, harm) in _WANTED.items():
        if settings.get(name) != wanted:
            yield f"{name} is {settings.get(name, 'hidden')}, not {wanted}: {harm}."
    if replicated and settings.get("min-replicas-to-write") == "0":
        yield "min-replicas-to-write is 0: a primary that is cut off goes on taking writes, which a failover loses."


def _falkordb_risks(settings: dict[str, Any]) -> Iterator[str]:
    if (threshold := settings.get("EFFECTS_THRESHOLD", 0)) < LOG_STATEMENTS_ONLY:
        yield f"EFFECTS_THRESHOLD is {threshold}, not {LOG_STATEMENTS_ONLY}: a restart can corrupt the graph."
    if settings.get("CMD_INFO") and (kept := settings.get("MAX_INFO_QUERIES")):
        yield f"MAX_INFO_QUERIES is {kept}, not 0: the text of recent queries is kept where `forget` misses it."
    if 0 < (longest := settings.get("TIMEOUT_MAX", 0)) < READ_TIMEOUT_MS:
        yield f"TIMEOUT_MAX is {longest}, less than the {READ_TIMEOUT_MS} that reads ask for: every read is refused."
    if (cap := settings.get("RESULTSET_SIZE", -1)) >= 0:
        harm = "fails" if cap >= CHECKED_ROWS else "is cut short without an error"
        yield f"RESULTSET_SIZE is {cap}, not -1: a request that needs more rows {harm}."


def _module_risks(modules: list[dict[str, Any]]) -> Iterator[str]:
    for module in (each for each in modules if each["name"] == "graph"):
        if module["ver"] != _TESTED_VERSION:
            yield f"FalkorDB's version is {module['ver']}, and only {_TESTED_VERSION} is tested."
        for name, value in zip(given := module.get("args", []), given[1:], strict=False):
            if name.upper() in ("TIMEOUT_DEFAULT", "TIMEOUT_MAX") and value != "0":
                yield f"{name.upper()} is given at module load: a restart can drop acknowledged writes that exceed it."
