"""Another model gets its prefix, and the default model's thresholds."""

import json
import shutil
from contextlib import closing

import numpy as np
import onnx
import pytest
from huggingface_hub import snapshot_download
from onnx import TensorProto, helper, numpy_helper

from mycelium.adapters.client import Client
from mycelium.common.settings import DEFAULT_MODEL, Settings
from mycelium.embedding import Embedder, cosine, models
from mycelium.embedding.calibration import DEFAULT_LANDMARKS, landmarks, probe_vectors
from mycelium.search import candidates
from tests.memory.test_vector_index import OTHERS, STORED, best
from tests.support.company import Company, imported, start
from tests.support.servers import OPERATOR_KEY, threaded_server

POOL, LAMB = "The Postgres connection pool is exhausted under load", "How long should I roast a leg of lamb?"


@pytest.fixture(scope="module")
def default():
    with closing(Embedder(Settings())) as embedder:
        yield embedder


@pytest.fixture
def narrow_model(default, tmp_path):
    """The default model with a constant added to its output, so that all cosines are high, as E5's are."""
    patterns = ["*.json", "onnx/model.onnx"]
    source = snapshot_download(
        DEFAULT_MODEL, cache_dir=Settings().model_dir, local_files_only=True, allow_patterns=patterns
    )
    folder = shutil.copytree(source, tmp_path / "model")
    model = onnx.load(folder / "onnx/model.onnx")
    model.graph.initializer.append(numpy_helper.from_array(np.full(384, 0.6, np.float32), "shift"))
    model.graph.node.append(helper.make_node("Add", [model.graph.output.pop().name, "shift"], ["shifted"]))
    model.graph.output.append(helper.make_tensor_value_info("shifted", TensorProto.FLOAT, ["b", "s", 384]))
    onnx.save(model, folder / "onnx/model.onnx")
    return folder


def test_the_recorded_scale_is_the_default_models(default):
    assert landmarks(probe_vectors(default.compute)) == pytest.approx(DEFAULT_LANDMARKS, abs=0.005)


async def test_a_model_with_other_cosines_makes_the_same_decisions(narrow_model, tmp_path, monkeypatch):
    with threaded_server(tmp_path / "data", embedding_model=str(narrow_model)) as server:
        assert cosine(*map(server.services.embedder.compute, (POOL, LAMB))) > 0.7
        async with Client(server.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator)
            await co.ana.remember(POOL, "Close sessions", lessons=[{"kind": "DEAD_END", "text": "Raise the pool size"}])
            await co.ana.record_attempt(POOL, "Double the timeout", False)
            await start(co.ana, POOL)

            assert [hit.match for hit in (await co.cy.recall("we run out of postgres connections")).hits] == ["CLOSE"]
            assert (await co.cy.brief(LAMB), await co.cy.experts(LAMB)) == ("", [])
            assert (await co.cy.recall(POOL, approach="Repaint the button")).warnings == []
            other = await co.cy.start_session(LAMB)
            assert (other.overlaps, (await co.cy.ask(other.session.id, LAMB)).routes) == ([], [])
            assert (await co.dee.start_session("We run out of Postgres connections under load")).overlaps

            # With room for only two candidates, the sketches must tell the texts apart.
            monkeypatch.setattr(candidates, "_NEAREST", 2)
            monkeypatch.setattr(candidates, "_PROPOSED", 1)
            await co.admin.import_memories([imported(problem, problem) for problem in (*OTHERS, STORED)])
            assert await best(co.cy) == STORED


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("intfloat/multilingual-e5-large", "query: "),
        ("nomic-ai/nomic-embed-text-v1.5", "classification: "),
        (DEFAULT_MODEL, ""),
    ],
)
def test_a_known_model_gets_its_prefix_unless_one_is_set(name, prefix):
    assert models.prefix_for(Settings(embedding_model=name)) == prefix
    assert models.prefix_for(Settings(embedding_model=name, embedding_prefix="own: ")) == "own: "


def test_a_folders_prompt_is_applied_and_names_the_vectors(narrow_model):
    with closing(Embedder(Settings(embedding_model=str(narrow_model)))) as plain:
        (narrow_model / "config_sentence_transformers.json").write_text(json.dumps({"prompts": {"query": "query: "}}))
        with closing(Embedder(Settings(embedding_model=str(narrow_model)))) as prefixed:
            assert prefixed.compute(POOL) == plain.compute(f"query: {POOL}")
            assert prefixed.name != plain.name
