"""Adds up the trials of a run, reports them, and keeps the evidence of one that went wrong."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Column, Table

from mycelium.eval.faults.checker import Breach, check
from mycelium.eval.faults.history import Evidence
from mycelium.eval.faults.planted_violations import Plant, catches_planted
from mycelium.eval.faults.trial import Round
from mycelium.eval.metrics import single
from mycelium.eval.report import Report, Target

_MAX_SHOWN = 20


@dataclass
class Results:
    _rounds: list[Round] = field(default_factory=list)
    _migration_faults: Counter[str] = field(default_factory=Counter)
    _totals: Counter[str] = field(default_factory=Counter)
    _found: Counter[Breach] = field(default_factory=Counter)
    _planted: dict[Plant, bool] = field(default_factory=dict)
    _unfinished: int = 0

    def add(self, rounds: Sequence[Round], evidence: Evidence) -> list[str]:
        """Check a trial, and return its violations. The first that has none also gets the planted ones."""
        violations, writes = list(check(evidence)), evidence.history.writes
        self._rounds += rounds
        self._migration_faults.update(fault for each in evidence.migrations for fault, _ in each.faults)
        self._found.update(breach for breach, _ in violations)
        self._totals.update(
            {
                "writes": len(writes),
                "accepted": sum(write.accepted for write in writes),
                "given up": sum(not write.answers for write in writes),
                "negotiations": sum(write.mutation == "openNegotiation" for write in writes),
                "inbox events": sum(map(len, evidence.inboxes.values())),
                "reads checked": len(evidence.history.sightings),
                "migrations": len(evidence.migrations),
            }
        )
        if not (self._planted or violations):
            self._planted = catches_planted(evidence)
        return [f"{breach}: {detail}" for breach, detail in violations]

    def add_unfinished(self, reason: str) -> list[str]:
        self._unfinished += 1
        return [reason]

    def report(self, console: Console) -> Report:
        faults = _table("Fault", "n", "Writes cut off", "Found stored on retry", "Recovery p50, s", "Worst, s")
        for fault in sorted({one.fault for one in self._rounds}):
            own = [one for one in self._rounds if one.fault == fault]
            seconds = [one.recovery for one in own]
            counts = len(own), sum(one.cut_off for one in own), sum(one.replayed for one in own)
            faults.add_row(fault, *map(str, counts), f"{median(seconds):.2f}", f"{max(seconds):.2f}")
        for fault, count in sorted(self._migration_faults.items()):
            faults.add_row(fault, str(count))
        breaches = _table("Violation", "Found", "Planted ones caught")
        for breach in Breach:
            caught = [is_caught for plant, is_caught in self._planted.items() if plant.breach is breach]
            breaches.add_row(breach, str(self._found[breach]), f"{sum(caught)} of {len(caught)}")
        injected = len(self._rounds) + self._migration_faults.total()
        targets = [
            Target(f"Violations in {injected} faults", single(self._found.total()), 0, "at most"),
            Target("Trials that did not finish", single(self._unfinished), 0, "at most"),
            Target("Planted violations caught", single(sum(self._planted.values())), len(self._planted) or 1),
        ]
        totals = ", ".join(f"{count:,} {name}" for name, count in self._totals.items())
        console.print(faults, breaches, f"{totals}\n", *targets, sep="\n")
        return Report([], targets)


def keep(folder: Path, rounds: Sequence[Round], evidence: Evidence, problems: Sequence[str]) -> str:
    """Write a trial's evidence beside its database and logs, as JSON lines. Returns what to tell the user."""
    history = evidence.history
    files: dict[str, Sequence[object]] = {
        "rounds": rounds,
        "writes": [vars(write) | {"sets": list(write.sets.items())} for write in history.writes],
        "sightings": history.sightings,
        "inboxes": [{"paged": evidence.inboxes, "streamed": history.streamed, "endings": history.endings}],
        "migrations": evidence.migrations,
        **{f"export-{org}": lines for org, lines in evidence.exports.items()},
    }
    for name, items in files.items():
        (folder / f"{name}.jsonl").write_bytes(b"".join(to_json(item) + b"\n" for item in items))
    (folder / "violations.txt").write_text("".join(f"{problem}\n" for problem in problems))
    return "\n".join([*problems[:_MAX_SHOWN], f"That trial's history, database and logs are kept in {folder}"])


def _table(subject: str, *headings: str) -> Table:
    columns = (Column(heading, justify="right") for heading in headings)
    return Table(Column(subject, no_wrap=True), *columns, box=box.SIMPLE_HEAD, pad_edge=False)
