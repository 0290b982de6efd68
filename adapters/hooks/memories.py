"""Recall for a text that nobody asked about, so it says less than recall does."""

import re
from typing import Any

from mycelium.adapters.hooks.context import Context
from mycelium.adapters.hooks.run import Run

MIN_RELEVANCE = 0.5
MOST_MEMORIES = 3
TOKENS = 1200

# Each line of other people's text starts with "> ", so none of it can pass for a block's first or last line.
_BLOCK = r'(?m)^<mycelium [^\n]*?\bid="(?P<id>[^"\n]+)"[^\n]*\n(?:>[^\n]*\n)*</mycelium>\n'


def add_related(context: Context, run: Run, recall: dict[str, Any], cause: str) -> None:
    """Add what memory said, less what this run was told before."""
    relevance = {hit["memory"]["id"]: hit["relevance"] for hit in recall["hits"]}
    fresh = [block["id"] for block in re.finditer(_BLOCK, recall["brief"]) if block["id"] not in run.told]
    if not fresh:
        return
    reasons = [
        f"{id} matches {cause} with relevance {relevance[id]:.2f} (the cut is {MIN_RELEVANCE:.2f})"
        if id in relevance
        else f"{id} is a failed or superseded approach near {cause}"
        for id in dict.fromkeys(fresh)
    ]
    context.add(re.sub(_BLOCK, lambda block: block[0] if block["id"] in fresh else "", recall["brief"]), reasons, fresh)
