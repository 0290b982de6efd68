"""A change of embedding model, with real models."""

import json
import shutil

import onnx
import pytest
from huggingface_hub import snapshot_download
from onnx import TensorProto, helper

from mycelium.adapters.client import Client
from mycelium.app.application import open_worker
from mycelium.app.host import with_database_and_key
from mycelium.common.errors import Unavailable
from mycelium.common.settings import DEFAULT_MODEL, Settings
from mycelium.upkeep import reembedding
from tests.support.company import Company, imported, start
from tests.support.servers import OPERATOR_KEY, mycelium, threaded_server

POOL = "Postgres connection pool is exhausted under load"


@pytest.fixture(params=[pytest.param(384, marks=pytest.mark.long), 128], ids=["same dimension", "another dimension"])
def other_model(request, server, tmp_path):
    """The default model in a folder, altered to give other vectors: its dimensions reversed, and perhaps cut."""
    folder = tmp_path / "model"
    source = snapshot_download(
        DEFAULT_MODEL,
        cache_dir=server.settings.model_dir,
        local_files_only=True,
        allow_patterns=["*.json", "onnx/model.onnx"],
    )
    shutil.copytree(source, folder)
    model = onnx.load(folder / "onnx/model.onnx")
    kept = list(range(383, 383 - request.param, -1))
    model.graph.initializer.append(helper.make_tensor("kept", TensorProto.INT64, [len(kept)], kept))
    model.graph.node.append(helper.make_node("Gather", [model.graph.output.pop().name, "kept"], ["altered"], axis=2))
    model.graph.output.append(helper.make_tensor_value_info("altered", TensorProto.FLOAT, ["b", "s", len(kept)]))
    onnx.save(model, folder / "onnx/model.onnx")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"hidden_size": request.param}))
    return str(folder)


async def test_another_model_is_refused_until_reembed_has_run_to_its_end(other_model, tmp_path):
    data = tmp_path / "data"
    with threaded_server(data) as before:
        async with Client(before.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator)
            await co.admin.import_memories([imported(str(n), f"Button {n} is misaligned") for n in range(130)])
            await co.ana.remember(POOL, "Public")
            await co.ana.remember(POOL, "Mine", visibility="PRIVATE")
            await co.ana.record_attempt(POOL, "Raise the pool size", False)
            await start(co.ana, "Fix the flaky login test")

    refusal = mycelium("serve", "--data-dir", data, "--port", 0, embedding_model=other_model)
    assert refusal.returncode == 1
    assert all(part in refusal.stderr for part in (DEFAULT_MODEL, other_model, "mycelium reembed"))

    def interrupt(**_):
        raise InterruptedError

    resumed = []
    with with_database_and_key(Settings(data_dir=data, embedding_model=other_model, database_url=None)) as settings:
        async with open_worker(settings) as worker:
            with pytest.raises(InterruptedError):
                await reembedding.reembed(await worker.registry.janitor(co.slug), interrupt)
            with pytest.raises(Unavailable, match="is being moved"):
                await worker.registry.caller(co.ana.key)
            with pytest.raises(InterruptedError):
                await reembedding.reembed(
                    await worker.registry.janitor(co.slug), lambda total, **_: resumed.append(total) or interrupt()
                )
    assert resumed == [34]
    assert (
        mycelium("reembed", "--data-dir", data, embedding_model=other_model).stdout.lstrip()
        == f"{co.slug}: now uses {other_model}\n"
    )

    with threaded_server(data, embedding_model=other_model) as after:
        async with Client(after.url, co.ana.key) as ana:
            recall = await ana.recall("we run out of postgres connections", approach="Raise the pool size")
            assert sorted(hit.memory.solution for hit in recall.hits) == ["Mine", "Public"]
            assert min(hit.parts.semantic for hit in recall.hits) > 0.5
            assert [warning.kind for warning in recall.warnings] == ["FAILED_ATTEMPT"]
            assert (await ana.start_session("Fix the flaky login test")).overlaps
