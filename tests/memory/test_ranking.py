"""Ranking loads only the memories that could become hits, and gives what loading them all would."""

import math
import random

from mycelium.memory import ranking

THINGS = ["ledger", "search index", "login page", "mail queue", "image cache", "billing job"]


async def test_loading_every_candidate_changes_no_hit(co, monkeypatch):
    choose, ids = random.Random(5), []
    for number in range(30):
        memory = await co.ana.remember(
            f"The {choose.choice(THINGS)} times out on host {number}",
            "Raise the limit.",
            effort_minutes=choose.choice([None, None, 240]),
            components=choose.choice([[], ["auth"]]),
            supersedes=[ids.pop(choose.randrange(len(ids)))] if ids and choose.random() < 0.2 else [],
        )
        ids.append(memory.id)
        if choose.random() < 0.3:
            await choose.choice([co.ana, co.ben]).report_outcome(memory.id, choose.random() < 0.6)

    async def hits():
        asked = [(f"{thing} timeout", first, hint) for thing in THINGS for first, hint in [(1, None), (4, ["auth"])]]
        found = [await co.cy.recall(text, first=first, components=hint) for text, first, hint in asked]
        return [([(hit.memory.id, hit.score) for hit in each.hits], len(each.warnings)) for each in found]

    sparing = await hits()
    monkeypatch.setattr(ranking, "highest_score", lambda *_: math.inf)
    assert await hits() == sparing
    assert all(found for found, _ in sparing)
