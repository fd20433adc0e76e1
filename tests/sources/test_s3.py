import hashlib
import http.client
import json
import secrets
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import boto3
import pytest
from support.command import verdicts
from support.scans import scan as scanned
from support.small_pdfs import SCAN, put, text_pdf

from ocrtriage.archive.scan.run import scan
from ocrtriage.model.locations import Entry, S3Access
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import Settings
from ocrtriage.sources import s3


class Bucket:
    def __init__(self):
        self.name = f"b{secrets.token_hex(6)}"
        self.uri = f"s3://{self.name}"
        self.client = boto3.Session().client("s3")
        self.client.create_bucket(Bucket=self.name)

    def put(self, key, data):
        self.client.put_object(Bucket=self.name, Key=key, Body=data)

    def open_to_all(self):
        statements = rights(self, "*", Principal={"AWS": ["*"]})
        self.client.put_bucket_policy(Bucket=self.name, Policy=statements)

    def delete(self, key):
        self.client.delete_object(Bucket=self.name, Key=key)


def rights(bucket, prefix, listing=True, **more):
    arn = f"arn:aws:s3:::{bucket.name}"
    read = {"Action": ["s3:GetObject"], "Resource": [f"{arn}/{prefix}"]}
    within = {"Condition": {"StringLike": {"s3:prefix": [prefix]}}} if prefix != "*" else {}
    statements = [read, {"Action": ["s3:ListBucket"], "Resource": [arn], **within}][: 1 + listing]
    return json.dumps(
        {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **s, **more} for s in statements]}
    )


@pytest.fixture
def limit_to(bucket, minio, monkeypatch):
    """Goes on with credentials that have only the rights of a policy, which MinIO enforces."""
    tokens = boto3.Session().client("sts")

    def assume(policy):
        role = {"RoleArn": "arn:aws:iam::000000000000:role/test", "RoleSessionName": "test"}
        keys = tokens.assume_role(Policy=policy, **role)["Credentials"]
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", keys["AccessKeyId"])
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", keys["SecretAccessKey"])
        monkeypatch.setenv("AWS_SESSION_TOKEN", keys["SessionToken"])
        s3._cached_client.cache_clear()

    return assume


@pytest.fixture
def bucket(minio, monkeypatch):
    for name, value in minio.environment.items():
        monkeypatch.setenv(name, value)
    s3._cached_client.cache_clear()
    yield Bucket()
    s3._cached_client.cache_clear()


@pytest.fixture
def front(bucket, minio, monkeypatch):
    """A proxy before MinIO, which plays what MinIO lacks.

    Each request takes the next of `mishaps`: "busy", "cut" or None. Keys in `archived` cannot be got, and
    with `charges` a request must agree to pay. `agreed` has, for each request, whether it did.
    """
    state = SimpleNamespace(mishaps=[], archived=set(), charges=False, agreed=[])

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            mishap = state.mishaps.pop(0) if state.mishaps else None
            state.agreed.append(agreed := self.headers["x-amz-request-payer"] == "requester")
            if mishap == "busy":
                self.send_error(503)
            elif state.charges and not agreed:
                self.refuse("AccessDenied")
            elif self.command == "GET" and self.path.rpartition("/")[2] in state.archived:
                self.refuse("InvalidObjectState")
            else:
                self.forward(100 if mishap == "cut" else None)

        def do_HEAD(self):
            self.do_GET()

        def refuse(self, code):
            self.send_response_only(403)
            self.send_header("Connection", "close")
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(f"<Error><Code>{code}</Code><Message>Refused</Message></Error>".encode())

        def forward(self, length):
            with closing(http.client.HTTPConnection("127.0.0.1", minio.port)) as upstream:
                upstream.request(self.command, self.path, headers=dict(self.headers))
                response = upstream.getresponse()
                body = response.read()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body[:length])

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{proxy.server_port}")
        yield state
        proxy.shutdown()


def test_odd_keys_and_daily_changes(cli, bucket):
    keys = ["a b+c.pdf", "100%25 #1?.pdf", "Übergabe/契約.PDF", "bell\a\n.pdf", "x&<y>", "=1;2.pdf "]
    for number, key in enumerate(keys):
        bucket.put(f"2024/{key}", text_pdf(number))
    bucket.put("2024/folder/", b"")
    bucket.put("2024-old/a.pdf", SCAN)
    assert verdicts(cli.scan(f"{bucket.uri}/2024")) == {f"{bucket.uri}/2024/{key}": "SKIP" for key in keys}
    assert cli.counts()["notices"] == {"folder_marker": 1}

    bucket.put(f"2024/{keys[0]}", text_pdf(9))
    bucket.delete(f"2024/{keys[1]}")
    cli.scan(f"{bucket.uri}/2024/")
    assert [cli.counts()[name] for name in ("changed", "deleted", "unchanged", "read")] == [1, 1, 4, 1]
    assert "OCR_REQUIRED" in cli("explain", f"{bucket.uri}/2024-old/a.pdf", "--depth", 2).stdout


def test_a_listing_goes_past_1000_keys(bucket):
    keys = [f"{number:04}" for number in range(1005)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: bucket.put(key, b"-"), keys))
    listed = [
        entry.uri for entry in s3.list_prefix(bucket.uri.encode(), S3Access()) if isinstance(entry, Entry)
    ]
    assert listed == [f"{bucket.uri}/{key}".encode() for key in keys]


def test_an_object_that_changes_after_the_listing_is_recorded_as_it_was_read(cli, bucket):
    bucket.put("a.pdf", text_pdf(1))
    bucket.put("gone.pdf", text_pdf(2))

    def meddle(progress):
        if progress[:2] == ("Classifying", 0):
            bucket.put("a.pdf", SCAN)
            bucket.delete("gone.pdf")

    scan([bucket.uri], Settings(depth=2, jobs=1), Reporter(meddle))
    changed, gone = cli.rows().values()
    assert (changed["sha256"], changed["size"]) == (hashlib.sha256(SCAN).hexdigest(), len(SCAN))
    assert gone["error"]["code"] == "not_found"
    cli.scan(bucket.uri)
    assert cli.counts() == {"listed": 1, "unchanged": 1, "deleted": 1}


def test_busy_answers_and_broken_downloads_are_retried(cli, bucket, front):
    bucket.put("a.pdf", SCAN)
    mishaps = front.mishaps
    mishaps += ["busy", None, "busy", "cut"]
    [row] = cli.scan(bucket.uri).values()
    assert (row["verdict"], row["sha256"], mishaps) == ("OCR_REQUIRED", hashlib.sha256(SCAN).hexdigest(), [])


def test_a_failed_listing_deletes_nothing(cli, bucket, monkeypatch):
    bucket.put("a.pdf", SCAN)
    rows = cli.scan(bucket.uri)
    assert "NoSuchBucket" in cli("scan", "s3://no-such-bucket", code=1).stderr
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-key")
    s3._cached_client.cache_clear()
    said = cli("scan", bucket.uri, code=1).output
    assert "cannot be listed" in said
    assert "not-the-key" not in said
    assert cli.rows() == rows


def test_a_manifest_row_with_a_judged_hash_needs_no_request(cli, bucket):
    bucket.put("a.pdf", text_pdf())
    cli.scan(put("local.pdf", SCAN))
    rows = [
        {"path": f"{bucket.uri}/a.pdf"},
        {"path": f"{bucket.uri}/never-uploaded.pdf", "sha256": hashlib.sha256(SCAN).hexdigest()},
    ]
    put("m.jsonl", "\n".join(map(json.dumps, rows)).encode())
    assert verdicts(cli.scan("m.jsonl")) == {rows[0]["path"]: "SKIP", rows[1]["path"]: "OCR_REQUIRED"}
    cli.scan("m.jsonl")
    assert cli.counts() == {"listed": 2, "unchanged": 2}


def test_a_policy_for_one_prefix_allows_that_folder_and_its_keys(cli, bucket, limit_to):
    for number, key in enumerate(["team/a.pdf", "team/b.pdf", "team-two/c.pdf"]):
        bucket.put(key, text_pdf(number))
    limit_to(rights(bucket, "team/*"))
    a, b = f"{bucket.uri}/team/a.pdf", f"{bucket.uri}/team/b.pdf"
    assert verdicts(cli.scan(f"{bucket.uri}/team")) == {a: "SKIP", b: "SKIP"}
    assert verdicts(cli.scan(a)) == {a: "SKIP"}
    assert "AccessDenied" in cli("scan", f"{bucket.uri}/team-two", code=1).stderr
    bucket.delete("team/a.pdf")
    cli.scan(a)
    bucket.delete("team/b.pdf")
    cli.scan(f"{bucket.uri}/team")
    assert cli.rows() == {}


def test_what_a_policy_now_hides_is_not_taken_for_deleted(cli, bucket, limit_to):
    source = f"{bucket.uri}/team"
    bucket.put("team/a.pdf", text_pdf(1))
    cli.scan(source)
    bucket.delete("team/a.pdf")  # MinIO has no key beside a folder of the same name
    bucket.put("team", text_pdf(2))
    limit_to(rights(bucket, "*", listing=False))
    assert verdicts(cli.scan(source, "--catalog", "fresh")) == {source: "SKIP"}
    assert "team/ cannot be listed" in cli("scan", source, "--depth", 2, code=1).stderr
    limit_to(rights(bucket, "team/*"))
    assert "team cannot be listed" in cli("scan", source, "--depth", 2, code=1).stderr
    assert sorted(cli.rows()) == [source, f"{source}/a.pdf"]


def test_an_archived_object_waits_to_be_restored(cli, bucket, front):
    bucket.put("cold.pdf", text_pdf(1))
    bucket.put("warm.pdf", text_pdf(2))
    front.archived.add("cold.pdf")
    cold = f"{bucket.uri}/cold.pdf"
    for _ in range(2):
        assert cli.scan(bucket.uri)[cold]["error"]["code"] == "archived"
    assert "Restore it" in cli("status").stdout
    cli("status", "--html", "report.html")
    assert "Restore those that you want searched" in Path("report.html").read_text()
    said = cli("search", "tenant").output
    assert "1 archived S3 object that must be restored" in said
    assert "failed on" not in said
    put("m.jsonl", json.dumps({"path": f"{bucket.uri}/absent.pdf"}).encode())
    cli.scan(bucket.uri, "m.jsonl", code=1)

    front.archived.clear()
    assert verdicts(cli.scan(bucket.uri))[cold] == "SKIP"
    said = cli("search", "tenant").output
    assert "cold.pdf" in said
    assert "archived" not in said


def test_an_object_that_is_archived_later_keeps_its_result_unless_it_changed(cli, bucket, front, monkeypatch):
    bucket.put("a.pdf", text_pdf())
    cli.scan(bucket.uri)
    cli("search", "tenant")
    front.archived.add("a.pdf")
    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", "0")
    assert list(verdicts(cli.scan(bucket.uri)).values()) == ["SKIP"]
    assert "a.pdf" in cli("search", "tenant").stdout
    bucket.put("a.pdf", SCAN)
    assert [row["error"]["code"] for row in cli.scan(bucket.uri).values()] == ["archived"]


def use_every_reader(cli, bucket, redis, monkeypatch, setting):
    """Listings, a manifest, a member and pages, in local workers and a remote one without the setting."""
    scanned().save(scan_file := BytesIO())
    with zipfile.ZipFile(zipped := BytesIO(), "w") as archive:
        archive.writestr("scan.pdf", scan_file.getvalue())
    bucket.put("in/a.zip", zipped.getvalue())
    bucket.put("b.pdf", text_pdf())
    put("m.jsonl", json.dumps({"path": f"{bucket.uri}/b.pdf"}).encode())
    cli.start("worker", "--broker", redis.url, "--jobs", 1)
    monkeypatch.setenv(setting, "true")
    monkeypatch.setenv("OCRTRIAGE_OCR_DPI", "150")
    sources = (f"{bucket.uri}/in", "m.jsonl")
    assert len(cli.scan(*sources, "--broker", redis.url)) == 3
    cli.scan(*sources)
    assert cli.counts() == {"listed": 3, "unchanged": 3}
    assert "Read 1 page" in cli("ocr", "--broker", redis.url).stdout
    assert "b.pdf" in cli("search", "tenant").stdout
    assert "SKIP" in cli("explain", f"{bucket.uri}/b.pdf", "--depth", 2).stdout


def test_a_public_bucket_needs_no_credentials(cli, bucket, redis, monkeypatch):
    bucket.open_to_all()
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "OCRTRIAGE_S3_ANONYMOUS" in cli("scan", bucket.uri, "--catalog", "refused", code=1).stderr
    use_every_reader(cli, bucket, redis, monkeypatch, "OCRTRIAGE_S3_ANONYMOUS")
    monkeypatch.setenv("OCRTRIAGE_S3_REQUESTER_PAYS", "true")
    assert "cannot both be on" in cli("scan", bucket.uri, code=2).stderr


def test_the_requester_pays_only_when_asked_to(cli, bucket, front, redis, monkeypatch):
    front.charges = True
    assert "AccessDenied" in cli("scan", f"{bucket.uri}/in", "--catalog", "refused", code=1).stderr
    assert set(front.agreed) == {False}
    front.agreed.clear()
    use_every_reader(cli, bucket, redis, monkeypatch, "OCRTRIAGE_S3_REQUESTER_PAYS")
    assert set(front.agreed) == {True}

    front.agreed.clear()
    front.charges = False
    monkeypatch.delenv("OCRTRIAGE_S3_REQUESTER_PAYS")
    cli.scan(f"{bucket.uri}/b.pdf", "--broker", redis.url, "--catalog", "later")
    assert set(front.agreed) == {False}
