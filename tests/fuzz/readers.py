"""For each format, a function that reads a text with all of the product's parsers for it, and samples of the format."""

import json
from pathlib import Path, PurePath

from mycelium.adapters.errors import Unreadable
from mycelium.adapters.hooks import commands, replies, texts
from mycelium.adapters.hooks.clients import HookCall
from mycelium.adapters.importers.notes import dates, references, sections
from mycelium.adapters.importers.notes.text import Text
from mycelium.common.code import diff, footprint, gaps
from mycelium.common.code.comparison import Edit

DIFF = """\
From 1111111 Mon Sep 17 00:00:00 2001
Subject: [PATCH] Send a key

---
 pay.py | 2 +-

diff --git a/pay.py b/pay.py
index 1111111..2222222 100644
--- a/pay.py
+++ b/pay.py
@@ -1,3 +1,3 @@ def charge(order):
 amount = order.total()
-gateway.charge(amount)  # Once.
+gateway.charge(amount, key=order.id)
 return amount
\\ No newline at end of file
diff --git "a/caf\\303\\251.sql" b/menu.sql
similarity index 80%
rename from "caf\\303\\251.sql"
rename to menu.sql
--- "a/caf\\303\\251.sql"
+++ b/menu.sql
@@ -1,2 +1 @@
--- prices
 select price from menu;
diff --git a/logo.png b/logo.png
new file mode 100644
Binary files /dev/null and b/logo.png differ
"""
NOTE = """\
---
title: Thumbnails
tags: [media]
---
# ADR 4: Thumbnails

**Date:** 2020-01-02 | **Author:** Cy <cy@example.com>

| Field | Value |
|---|---|
| Owner | media |

## Status

Accepted on 4 March 2020, partially superseded by [ADR 9](0009-cdn.md) (formats only)

## Context

They are slow to make. <!-- Why? -->

```yaml
status: rejected
```

### Option A
Status: Rejected

## Decision

Render them in the browser.

## Lessons learned

- Measure first.

## Links

- Supersedes ADR 2
"""
COMMAND = "cd api && FOO=1 timeout 60 uv run pytest -q -k pay tests/ 2>&1 | tail -5; sh -c 'cat <<EOF > a\nb\nEOF'"
OUTPUT = """\
Traceback (most recent call last):
  File "pay.py", line 3, in charge
    total = order["total"]
KeyError: 'total'
FAILED tests/test_pay.py::test_charge - KeyError: 'total'
=== 1 failed, 2 passed in 0.12s ===
"""


def read_diff(text):
    """The files, or the error."""
    try:
        files = diff.parse(text)
    except diff.BadDiff as error:
        return error
    change = footprint.of_diff(files)
    Edit(change).makes(footprint.for_storing(change))
    for file in files:
        gaps.blocks(file.reversed().with_context(""))
    return files


def read_hook_input(text):
    """Every property of the call, and what hooks derive from them."""
    call = HookCall(json.loads(text))
    found = {name: getattr(call, name) for name in dir(call) if not name.startswith("_")}
    name = commands.check_name(call.command)
    derived = texts.task_in(call.prompt), texts.error_in(call.failure), commands.covers(name, name)
    return found, derived, replies.cursors_in(replies.receipt_in(call.reply)), call.connected_files(call.edited)


def read_note(content):
    """All that an import takes from a note, or the error."""
    try:
        text = Text(content if isinstance(content, bytes) else content.encode(), PurePath("adr/0004-note.md"))
    except Unreadable as error:
        return str(error)
    index = references.Index()
    index.add(Path("adr/0009-cdn.md"), text.title)
    named = [index.find(each.reference, Path("adr/0004-note.md")) for each in text.standing.relations]
    days = [dates.find(each) for each in text.document.facts.get("date", ())]
    author = sections.author(text.document)
    return text.title, text.problem, text.solution, text.parts, text.standing, text.is_empty, author, days, named


def hook_input(event, **fields):
    return json.dumps({"session_id": "run", "hook_event_name": event} | fields)


def shell_call(command, output):
    """As Codex reports it, without an exit code, so that the output has to be judged."""
    return hook_input(
        "PostToolUse", turn_id="1", tool_name="Bash", tool_input={"command": command}, tool_response=output
    )
