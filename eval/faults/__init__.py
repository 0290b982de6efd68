"""The fault benchmark: clients write while faults are injected, then their history is checked against the graph.

A long run is a series of trials, each on a new server, so that neither its pace nor its memory depends on its length.
"""

import itertools
import shutil
import tempfile
import traceback
from pathlib import Path
from random import Random

from rich.console import Console

from mycelium.eval.faults import injection, migration
from mycelium.eval.faults.results import Results, keep
from mycelium.eval.faults.trial import Trial
from mycelium.eval.report import Report, progress_bars

_FAULTS_IN_A_TRIAL = 200
_SLOW = [injection.KILL_SERVER, *migration.FAULTS]
_LAPS_TO_A_SLOW_FAULT = 3


async def run(count: int, seed: int, workers: int, release: Path | None, console: Console) -> Report:
    faults, results = schedule(count, Random(seed), migrating=release is not None), Results()
    with progress_bars(console) as progress:
        bar = progress.add_task("Faults", total=count)
        for first in range(0, count, _FAULTS_IN_A_TRIAL):
            folder = Path(tempfile.mkdtemp(prefix="mycelium-faults-"))
            trial = Trial(folder, f"{seed} {first}", workers, release)
            try:
                await trial.run(faults[first : first + _FAULTS_IN_A_TRIAL], lambda: progress.advance(bar))
                problems = results.add(trial.rounds, trial.evidence)
            except Exception:
                problems = results.add_unfinished(traceback.format_exc())
            except BaseException:
                shutil.rmtree(folder)
                raise
            if problems:
                console.print(keep(folder, trial.rounds, trial.evidence, problems), markup=False, soft_wrap=True)
            else:
                shutil.rmtree(folder)
    if not release:
        console.print("No migration was checked. For that, give --release tests/releases/1.0.0.")
    return results.report(console)


def schedule(count: int, random: Random, *, migrating: bool) -> list[str]:
    """Choose `count` faults, in laps that have each kind once. The kinds that take seconds are only in some laps."""
    kinds, chosen = [*injection.FAULTS, *(migration.FAULTS if migrating else ())], list[str]()
    laps = itertools.cycle([kinds, *[[kind for kind in kinds if kind not in _SLOW]] * (_LAPS_TO_A_SLOW_FAULT - 1)])
    while len(chosen) < count:
        chosen += random.sample(lap := next(laps), len(lap))
    return chosen[:count]
