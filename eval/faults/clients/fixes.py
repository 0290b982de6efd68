"""Made-up fixes, each of which can be told from all others by its meaning, by its words and by its code."""

from dataclasses import dataclass
from random import Random
from typing import Self

from mycelium.common.code.lines import HASH_LENGTH
from mycelium.common.ids import digest
from mycelium.eval.faults import probes
from mycelium.eval.faults.clients.engineer import Engineer
from mycelium.eval.faults.history import Line
from mycelium.eval.faults.probes import Expected

_CHOICES = (
    "invoice payroll search upload login checkout backup map video chat calendar coupon",
    "parser queue cache proxy scheduler exporter widget driver gateway compiler crawler mailer",
    "hangs crashes leaks stutters overflows restarts deadlocks misreports overheats duplicates",
    "at midnight,on tablets,after deploys,in Japan,under load,without network,during audits,behind firewalls",
)


@dataclass(frozen=True)
class Fix:
    tag: str
    number: int
    problem: str

    @classmethod
    def new(cls, random: Random, tag: str, number: int = 0) -> Self:
        words = (random.choice(each.split("," if "," in each else " ")) for each in _CHOICES)
        return cls(tag, number, f"The {' '.join(words)}")

    @property
    def mark(self) -> str:
        """A name that only this fix's solution has."""
        return f"MAX_{self.tag.upper()}_{self.number}_RETRIES"

    @property
    def solution(self) -> str:
        return f"Raise {self.mark}, as in {self.tag}"

    def content(self, author: Engineer) -> Line:
        lessons = [{"kind": kind, "text": f"Mind step {self.number} of {self.tag}"} for kind in ("TIP", "PITFALL")]
        texts = {"problem": self.problem, "solution": self.solution}
        return {**texts, "lessons": lessons, "components": [f"{author.name}-service"]}

    @property
    def anchors(self) -> Line:
        """A change to two files, and a dead end in a third."""
        paths = [f"src/{self.tag}_{part}.py" for part in range(3)]
        files = [{"path": path, "added": line_hash(path, "new"), "removed": line_hash(path, "old")} for path in paths]
        return {"project": probes.PROJECT, "files": files[:2], "deadEnds": [{"files": files[2:]}]}

    def recalled(self, viewer: Engineer, *, shown: bool = True) -> Expected:
        asked = probes.by_meaning(viewer.viewer, self.mark, self.problem), probes.by_words(viewer.viewer, self.mark)
        return dict.fromkeys(asked, probes.FOUND if shown else ())

    def guarded(self, viewer: Engineer, *, shown: bool = True) -> Expected:
        return {probes.undoing(viewer.viewer, self.anchors): probes.described(self.anchors) if shown else ()}


def line_hash(*parts: str) -> str:
    return digest(*parts)[:HASH_LENGTH]
