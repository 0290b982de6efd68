"""Recall's queries reach their rows through indexes and edges, so their cost does not grow with the graph."""

from mycelium.adapters.client.generated.operations import RECALL
from mycelium.graph import wire
from tests.support.company import imported
from tests.support.world import FOOTPRINT

TEXT = "error in the " + " ".join(f"module{number}" for number in range(57))


async def test_no_plan_of_a_recall_scans_a_label(co, monkeypatch):
    await co.admin.import_memories([imported(f"m{n}", f"error in the module{n} loader") for n in range(30)])
    await co.admin.import_memories([imported("new", "error in the module3 loader", supersedes_external_ids=["m3"])])
    plans: dict[str, list[str]] = {}
    run = wire.run

    async def explained(graph, name, text, parameters, *, write):
        if name.partition(".")[0] in ("key", "vocabulary", "vector_index", "memory", "attempt", "anchor", "error_hash"):
            query = wire.with_parameters(text, parameters)
            plans[name] = [step.strip() for step in await graph.execute_command("GRAPH.EXPLAIN", graph.name, query)]
        return await run(graph, name, text, parameters, write=write)

    monkeypatch.setattr(wire, "run", explained)
    asked = {"text": TEXT, "first": 5, "minRelevance": 0, "unasked": False}
    assert len((await co.admin.execute(RECALL.document, asked | {"method": "FUSED"}))["recall"]["hits"]) == 5
    await co.admin.brief("error in the module3 loader", min_relevance=0)
    await co.admin.recall("plugins cannot be imported")
    await co.admin.recall("ImportError: cannot load the plugin", footprint=FOOTPRINT)

    assert plans.keys() >= {"memory.search", "memory.by_id", "attempt.before_memories", "attempt.failed_near"}
    assert plans.keys() >= {"memory.weak_candidates", "anchor.nearby", "error_hash.find"}
    assert plans.keys() >= {
        "memory.search_words",
        "vector_index.changes",
        "memory.successors",
        "memory.nearest_predecessors",
    }
    scans = {(name, step) for name, plan in plans.items() for step in plan if "Scan" in step and "Index" not in step}
    assert {(name, step) for name, step in scans if not step.endswith(":Org)")} == set()  # A graph has one Org.
