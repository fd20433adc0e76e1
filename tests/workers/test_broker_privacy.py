"""Text crosses no network in the clear, unless the user says that it is private. Nothing here connects."""

import socket

import pytest
from support.small_pdfs import put, text_pdf

from ocrtriage.errors import UsageError
from ocrtriage.workers.broker.link import Broker


@pytest.fixture(autouse=True)
def _no_network(monkeypatch):
    def refuse(*_arguments, **_options):
        pytest.fail("It tried to reach a host.")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


@pytest.mark.parametrize(
    "url",
    [
        "redis://queue.invalid/0",
        "amqp://me:pw@192.0.2.1//",
        "redis://[2001:db8::1]/0",
        "redis://127.0.0.1.invalid/0",
        "redis://localhost:pw@queue.invalid/0",
        "redis://queue.invalid/0?private_network=false",
    ],
)
def test_another_machine_s_broker_needs_tls(url):
    with pytest.raises(UsageError, match=r"has no TLS.*private_network=true"):
        Broker(url)


@pytest.mark.parametrize(
    "url",
    [
        *("redis://LocalHost/0", "redis://127.0.0.2/0", "amqp://[::1]//"),
        *("rediss://queue.invalid/0", "amqps://queue.invalid//"),
        "redis://queue.invalid/0?private_network=true",
    ],
)
def test_loopback_tls_and_a_private_network_are_accepted(url):
    assert str(Broker(url)) == url.partition("?")[0]


@pytest.mark.parametrize("command", [["worker"], ["scan", "a.pdf"]])
def test_both_sides_refuse_and_show_no_password(cli, command):
    put("a.pdf", text_pdf())
    refusal = cli(*command, "--broker", "redis://:hunter2@queue.invalid/0", code=2).stderr
    assert "Use rediss://" in refusal and "hunter2" not in refusal
