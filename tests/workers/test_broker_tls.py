import pytest
from support.certificates import Certificates
from support.command import verdicts
from support.servers import PASSWORD
from support.small_pdfs import put, text_pdf

from ocrtriage.workers.broker.link import Broker


@pytest.fixture(params=["redis", "rabbitmq"])
def server(request):
    return request.getfixturevalue(request.param)


def test_a_scan_runs_over_tls(cli, server):
    files = server.certificates
    url = server.tls_url(f"ssl_ca_certs={files.ca}&socket_timeout=20&connect_timeout=20")
    worker = cli.start(
        "worker", "--broker", f"{url}&ssl_certfile={files.certificate}&ssl_keyfile={files.key}"
    )
    worker.wait_for("is ready")
    assert verdicts(cli.scan(put("a.pdf", text_pdf()), "--broker", url)) == {"a.pdf": "SKIP"}
    worker.terminate()
    assert worker.wait(30) == 0


def test_no_option_turns_a_check_off_unasked(cli, server, tmp_path):
    put("a.pdf", text_pdf())
    trusted, stranger = (
        f"ssl_ca_certs={files.ca}" for files in (server.certificates, Certificates(tmp_path))
    )
    harmless = ("", "connect_timeout=20", "socket_timeout=20", "ssl_cert_reqs=CERT_REQUIRED")
    untrusted = (*harmless, stranger, "ssl_check_hostname=false", "ssl_cert_reqs=optional")
    for urls, cause in (
        ([server.tls_url(query) for query in untrusted], "certificate is not accepted"),
        (
            [server.tls_url(f"{trusted}&{query}", "127.0.0.1") for query in harmless],
            "not valid for '127.0.0.1'",
        ),
    ):
        for url in urls:
            for command in (("scan", "a.pdf"), ("worker",)):
                said = cli(*command, "--broker", url, code=1).output
                assert cause in said
                assert PASSWORD not in said


def test_checks_can_be_turned_off_and_the_system_s_authorities_count(server, monkeypatch):
    def connects(url):
        with Broker(url).connect() as connection:
            return connection.connected

    assert connects(server.tls_url("ssl_cert_reqs=none", "127.0.0.1"))
    assert connects(
        server.tls_url(f"ssl_ca_certs={server.certificates.ca}&ssl_check_hostname=false", "127.0.0.1")
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificates.ca))
    assert connects(server.tls_url())


def test_timeouts_reach_the_connection(server):
    with Broker(f"{server.url}?connect_timeout=21&socket_timeout=22.5").connect() as connection:
        if connection.transport.driver_type == "redis":
            used = connection.default_channel.client.connection_pool.connection_kwargs
            timeouts = used["socket_connect_timeout"], used["socket_timeout"]
        else:
            timeouts = connection.connection.connect_timeout, connection.connection.read_timeout
    assert timeouts == (21, 22.5)


@pytest.mark.parametrize(
    ("scheme", "rest", "message"),
    [
        ("rediss", "0?colour=red", "no option 'colour'"),
        ("rediss", "0?password=hunter2", "no option 'password'"),
        ("rediss", "0?hunter2", "NAME=VALUE"),
        ("rediss", "0?socket_timeout=soon", "must be seconds"),
        ("amqp", "?connect_timeout=nan", "must be seconds"),
        ("amqps", "?ssl_cert_reqs=", "required or none"),
        ("amqps", "?ssl_check_hostname=perhaps", "true or false"),
        ("amqps", "?ssl_cert_reqs=required&ssl_cert_reqs=none", "twice"),
        ("amqps", "?ssl_ca_certs=", "must be a file"),
        ("amqps", "?ssl_ca_certs=absent.pem", "No such file"),
        ("amqps", "?ssl_ca_certs=a%00", "PEM file"),
        ("rediss", "0?ssl_certfile=a.pdf", "PEM certificate"),
        ("rediss", "0?ssl_keyfile=a.pdf", "needs ssl_certfile"),
        ("redis", "0?ssl_cert_reqs=required", "needs rediss://"),
        ("redis", "first", "must be a number"),
    ],
)
def test_a_wrong_option_is_a_usage_error(cli, scheme, rest, message):
    put("a.pdf", text_pdf())
    for command in (("scan", "a.pdf"), ("worker",)):
        said = cli(*command, "--broker", f"{scheme}://:hunter2@127.0.0.1:1/{rest}", code=2).output
        assert message in said
        assert "hunter2" not in said
