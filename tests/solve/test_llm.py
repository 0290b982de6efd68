import pytest

from mycelium.adapters.errors import Refused
from mycelium.adapters.llm import ChatModel, Message, ModelError
from tests.support.scripted_model import ScriptedModel
from tests.verify.projects import TOKEN


async def test_a_busy_endpoint_is_asked_again_and_sees_no_secret():
    with ScriptedModel((429, "Slow down"), "Hello") as model:
        reply = await ChatModel(f"{model.url}/", "small", "the-key").chat([Message("user", f"Use {TOKEN}")])
    assert reply == ("Hello", model.TOKENS)
    assert model.requests[1] == {
        "path": "/v1/chat/completions",
        "authorization": "Bearer the-key",
        "model": "small",
        "messages": [{"role": "user", "content": "Use [REDACTED]"}],
    }


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, "Bad: the-key"), r"401: Bad: \[REDACTED]"),
        ((200, "<html>"), "no completion"),
        ((200, '{"choices": []}'), "no completion"),
    ],
)
async def test_a_bad_answer_names_its_cause(answer, cause):
    with ScriptedModel(answer) as model, pytest.raises(ModelError, match=cause):
        await ChatModel(model.url, "small", "the-key").chat([Message("user", "Hi")])


@pytest.mark.parametrize("url", ["", "localhost:1", "http://"])
def test_there_is_no_default_host(monkeypatch, url):
    monkeypatch.setenv("MYCELIUM_LLM_MODEL", "small")
    monkeypatch.setenv("MYCELIUM_LLM_URL", url)
    with pytest.raises(Refused, match="MYCELIUM_LLM_URL"):
        ChatModel.from_environment()
