"""How `serve` bears up. A suspended worker stands in for a file that takes long."""

import os
import signal
import socket
import sys
from base64 import b64encode
from io import BytesIO
from zipfile import ZipFile

import psutil
import pytest
from support.servers import wait_until
from support.service import serving, status_on
from support.small_pdfs import locked_pdf, put, text_pdf

from ocrtriage.cli.service import reading
from ocrtriage.cli.service.admission import RequestError
from ocrtriage.settings import DEFAULTS

PDF, TOKEN = text_pdf(), "0123456789abcdef"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("serve"), "--max-waiting", 2) as service:
        yield service


def held_request(service, **headers):
    """A request that has begun, and the suspended worker that has it."""
    assert service.put("/tika", content=PDF).status_code == 200
    [worker] = service.workers
    worker.suspend()
    connection = service.begin("PUT /tika", PDF, **headers)
    if not headers:
        service.wait_for_load(1)
    return connection, worker


def test_requests_past_the_queue_are_refused_and_the_others_served(service):
    first, worker = held_request(service)
    second, leaving = service.begin("PUT /tika", PDF), service.begin("PUT /tika", PDF)
    service.wait_for_load(1, 2)
    refused = service.post("/extract", content=PDF)
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    leaving.close()
    service.wait_for_load(1, 1)
    assert status_on(service.begin("PUT /tika", PDF, X_Tika_Timeout_Millis=1)) == 504
    worker.resume()
    assert [status_on(first), status_on(second)] == [200, 200]
    assert service.workers == [worker]


def test_a_crash_is_retried_and_a_client_that_leaves_ends_its_work(service):
    connection, worker = held_request(service)
    worker.kill()
    assert status_on(connection) == 200
    connection, worker = held_request(service)
    waiting = service.begin("PUT /tika", PDF)
    connection.close()
    assert status_on(waiting) == 200
    assert not worker.is_running()


def test_work_ends_at_the_time_limit(service):
    connection, worker = held_request(service, X_Tika_Timeout_Millis=300)
    assert status_on(connection) == 504
    assert not worker.is_running()


def test_a_large_body_is_refused_before_it_is_sent(service):
    assert status_on(service.begin("PUT /tika", Content_Length=1 << 30, Expect="100-continue")) == 413
    assert status_on(service.begin("PUT /tika", Content_Length=1 << 24, Origin="null")) == 403


def test_an_empty_file_is_refused_though_its_client_waits_to_be_asked_for_it(service):
    assert status_on(service.begin("PUT /tika", Expect="100-continue")) == 415


def test_a_body_in_chunks_is_refused_like_any_other(tmp_path):
    with serving(tmp_path, "--max-mb", 1) as service:
        connection = socket.create_connection(("127.0.0.1", service.port), timeout=60)
        head = b"PUT /tika HTTP/1.1\r\nAccept: text/plain\r\nTransfer-Encoding: chunked\r\n\r\n"
        connection.sendall(head + b"200000\r\n" + b"a" * 1_000_001)
        with connection, connection.makefile("rb") as reply:
            headers, _, body = reply.read().partition(b"\r\n\r\n")
    assert (headers.split()[1], b"X-Ocrtriage-Error: too_large" in headers, body) == (b"413", True, b"")


def test_an_archive_of_more_text_than_the_server_should_hold_is_refused(monkeypatch):
    with ZipFile(archive := BytesIO(), "w") as members:
        for number in range(2):
            members.writestr(f"{number}.txt", b"some words on a line\n" * 1000)
    monkeypatch.setattr(reading, "_REPLY_COPIES", 64_000)  # so that one member would fit in 2,048 MB
    archive.seek(0)
    with pytest.raises(RequestError, match="memory_limit_mb"):
        reading.UploadedFile(archive, DEFAULTS).extract()
    assert reading.UploadedFile(BytesIO(b"some words on a line\n" * 1000), DEFAULTS).extract().text


def test_a_client_that_never_reads_its_reply_loses_its_connection(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from waitress.adjustments import Adjustments as A\n"
        "A._param_map |= {'channel_timeout': lambda _: 1}\n"
        "A.cleanup_interval = 0\n"
    )
    with serving(tmp_path, PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path])) as service:
        server = psutil.Process(service.process.pid)
        with service.begin("PUT /tika", b"&&& &&&\n" * 400_000) as connection:
            assert connection.recv(12) == b"HTTP/1.1 200"
            wait_until(lambda: not any(each.raddr for each in server.net_connections()))
            assert not connection.makefile("rb").read().endswith(b"</html>")


@pytest.mark.parametrize(("signals", "status"), [(1, 200), (2, 503)])
def test_sigterm_lets_begun_work_finish_unless_it_comes_twice(tmp_path, signals, status):
    with serving(tmp_path) as service:
        connection, worker = held_request(service)
        waiting = service.begin("PUT /tika", PDF)
        service.wait_for_load(1, 1)
        service.process.send_signal(signal.SIGTERM)
        assert (status_on(waiting), service.get("/health").status_code) == (503, 503)
        service.process.send_signal(signal.SIGTERM) if signals == 2 else worker.resume()
        assert status_on(connection) == status
        assert service.process.wait(30) == 0
        wait_until(lambda: not psutil.pid_exists(worker.pid))


def test_a_token_is_needed_for_all_but_health(tmp_path):
    passwords = put(tmp_path / "passwords", b"secret")
    with serving(tmp_path, OCRTRIAGE_TOKEN=TOKEN, OCRTRIAGE_PASSWORD_FILE=str(passwords)) as service:

        def status(authorization):
            return service.get(
                "/version", headers={"Authorization": authorization, "Host": "any"}
            ).status_code

        assert status(f"Bearer {TOKEN}") == status(b"Basic " + b64encode(f"any:{TOKEN}".encode())) == 200
        wrong = ("", "Bearer", TOKEN, f"Bearer {TOKEN}0", "Basic ???", "Digest a=b", b"Bearer \xff")
        assert {status(header) for header in wrong} == {401}
        assert (service.get("/health").status_code, service.get("/absent").status_code) == (200, 401)
        assert status_on(service.begin("PUT /tika", Content_Length=1 << 24)) == 401
        # The setting lends no passwords to clients.
        assert service.put("/tika", content=locked_pdf("secret"), auth=("", TOKEN)).status_code == 422
        assert "OCRTRIAGE_TOKEN" not in service.workers[0].environ()


def test_a_token_and_passwords_may_come_from_files(tmp_path):
    token, passwords = (
        put(tmp_path / "token", TOKEN.encode() + b"\r\n"),
        put(tmp_path / "passwords", b"secret"),
    )
    with serving(tmp_path, "--token-file", token, "--password-file", passwords) as service:
        assert service.put("/tika", content=PDF).status_code == 401
        assert "Lease" in service.put("/tika", content=locked_pdf("secret"), auth=("", TOKEN)).text


def test_it_refuses_to_start_unsafely(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:  # so it could not listen, were a check missing
        port = ("--port", taken.getsockname()[1])
        assert "OCRTRIAGE_TOKEN" in cli("serve", *port, "--host", "0.0.0.0", code=2).stderr
        assert (
            "16 or more" in cli("serve", *port, "--token-file", put(tmp_path / "token", b""), code=2).stderr
        )
        assert "cannot be used" in cli("serve", *port, code=1).stderr
