"""The plan as a file whose boxes can be ticked.

Each line ends in a comment with its task's id and the state that it was written in. So a tick is told from a
box that is merely out of date, even in a file that an editor held open for hours.
"""

import re

from mycelium.adapters.client import Plan
from mycelium.adapters.sync import markdown
from mycelium.adapters.sync.markdown import Document
from mycelium.ids import digest

_BOX = re.compile(r"^[ \t]*[-*+][ \t]+\[(?P<mark>[^\]\n]{0,3})\]", re.MULTILINE)
_TAG = re.compile(r"<!-- (?P<task>\w+) (?P<was>open|done) -->\s*$")
_MEANS_DONE = {"": False, "x": True, "✓": True, "✔": True}


def render(plan: Plan) -> bytes:
    tasks = iter(plan.tasks)
    lines = [
        f"{line} <!-- {task.id} {'done' if task.done else 'open'} -->"
        if _BOX.match(line) and (task := next(tasks, None))
        else line
        for line in plan.markdown.split("\n")
    ]
    text = "\n".join(lines)
    return markdown.write(text, {"plan": plan.id, "checksum": _checksum(text)})


def ticks(document: Document) -> dict[str, bool]:
    """The tasks whose boxes someone changed, and whether each is now ticked."""
    changed = {}
    for line in document.text.split("\n"):
        if (box := _BOX.match(line)) and (tag := _TAG.search(line)):
            done = _meaning(box)
            if done is not None and done != (tag["was"] == "done"):
                changed[tag["task"]] = done
    return changed


def reworded(document: Document, plan: Plan) -> bool:
    """Whether someone changed more than boxes and spacing."""
    known = (document.stamp.get("checksum"), markdown.read(render(plan)).stamp["checksum"])
    return bool(document.text.strip()) and _checksum(document.text) not in known


def _meaning(box: re.Match[str]) -> bool | None:
    return _MEANS_DONE.get(box["mark"].strip().lower())


def _checksum(text: str) -> str:
    return digest(_BOX.sub(lambda box: box[0] if _meaning(box) is None else "", text).split())[:16]
