"""The client of an OpenAI-compatible server."""

import pytest
from PIL import Image
from support.vision_model import MODEL, VisionServer

from ocrtriage.errors import UsageError
from ocrtriage.ocr.engines import EngineError, PageError, vlm
from ocrtriage.ocr.engines.vlm import KEY_VARIABLE, PROMPT, VisionModel, endpoint_of

KEY = "sk-not-a-real-key"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with VisionServer("Some words") as server:
        yield server


def asker(server, name=MODEL, size=(40, 40), heartbeat=lambda: None):
    model = VisionModel(endpoint_of(server.url), name, None)
    return lambda: model.transcribe(Image.new("RGB", size), heartbeat)


def test_a_request_has_a_bounded_picture_the_prompt_and_the_key(server):
    assert asker(server, size=(4000, 1000))() == "Some words"
    [request] = server.requests
    assert (request.image.size, request.prompt, request.authorization) == (
        (2000, 500),
        PROMPT,
        f"Bearer {KEY}",
    )


def test_a_busy_server_is_asked_again_unless_it_wants_too_long_a_wait(server):
    server.refusals = [503]
    assert (asker(server)(), len(server.requests)) == ("Some words", 2)
    server.refusals, server.refusal_headers = [429], {"Retry-After": "3600"}
    with pytest.raises(EngineError, match="stays busy"):
        asker(server)()


@pytest.mark.parametrize(
    ("status", "error"), [(400, PageError), (500, PageError), (401, EngineError), (404, EngineError)]
)
def test_other_refusals_are_not_repeated_and_never_show_the_key(server, status, error):
    server.refusals = [status]
    with pytest.raises(error, match=f"HTTP {status}") as raised:
        asker(server)()
    assert (KEY in str(raised.value), len(server.requests)) == (False, 1)


@pytest.mark.parametrize("status", [302, 307])
def test_neither_a_redirect_nor_a_proxy_gets_the_page_or_the_key(server, monkeypatch, status):
    with VisionServer() as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.refusals, server.refusal_headers = [status], {"Location": endpoint_of(other.url)}
        with pytest.raises(EngineError, match=f"HTTP {status}"):
            asker(server)()
    assert (len(server.requests), other.requests) == (1, [])


@pytest.mark.parametrize(
    "body", [b"<html>", b'{"choices": []}', b'{"choices": [{"message": {}}]}', b" " * (2 << 20)], ids=len
)
def test_a_bad_reply_fails_its_page_and_three_in_a_row_stop_the_uploads(server, body):
    ask = asker(server)
    for errors in ([PageError, PageError], [PageError, PageError, EngineError]):
        server.answer = "Some words"
        assert ask()
        server.answer = body
        for error in errors:
            with pytest.raises(error):
                ask()


@pytest.mark.parametrize(
    "choice", [b'"message": {"refusal": "No."}', b'"message": {"content": null}, "finish_reason": "length"']
)
def test_a_declined_page_is_settled_but_three_in_a_row_stop_the_uploads(server, choice):
    ask, server.answer = asker(server), b'{"choices": [{%s}]}' % choice
    assert [ask(), ask()] == ["", ""]
    with pytest.raises(EngineError, match="declined"):
        ask()


def test_a_slow_model_keeps_its_worker_alive_until_the_time_is_up(server, monkeypatch):
    monkeypatch.setattr(vlm, "_REQUEST_SECONDS", 0.3)
    server.delay, beats = 5, []
    with pytest.raises(PageError, match="did not answer"):
        asker(server, heartbeat=lambda: beats.append(1))()
    assert beats


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_usual_spellings_of_a_url_mean_the_same(path):
    assert endpoint_of(f"http://localhost:8000{path}") == "http://localhost:8000/v1/chat/completions"


@pytest.mark.parametrize(
    "url",
    [
        "",
        "localhost:8000",
        "file:///v1",
        "http://localhost:x",
        "http://a:secret@localhost",
        "http://localhost?secret",
    ],
)
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(UsageError, match="--vlm takes") as raised:
        endpoint_of(url)
    assert "secret" not in str(raised.value)


def test_plain_http_does_not_go_to_a_public_address(server, monkeypatch):
    monkeypatch.setattr(vlm, "_is_public", lambda host: host == "127.0.0.1")
    with pytest.raises(UsageError, match="Use https"):
        endpoint_of(server.url)
    server.url = server.url.replace("127.0.0.1", "localhost")
    with pytest.raises(EngineError, match="Use https"):
        asker(server)()
    assert server.requests == []


def test_a_key_cannot_add_a_header(server, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "secret\r\nHost: other")
    with pytest.raises(UsageError, match=KEY_VARIABLE) as raised:
        asker(server)()
    assert "secret" not in str(raised.value)
