import hashlib
import http.client
import json
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
import pytest
from support.command import verdicts
from support.small_pdfs import SCAN, put, text_pdf

from ocrtriage.locations import Entry
from ocrtriage.settings import Settings
from ocrtriage.sources import s3
from ocrtriage.workflows.scan.observer import Observer
from ocrtriage.workflows.scan.run import scan


class Bucket:
    def __init__(self):
        self.name = f"b{secrets.token_hex(6)}"
        self.uri = f"s3://{self.name}"
        self.client = boto3.Session().client("s3")
        self.client.create_bucket(Bucket=self.name)

    def put(self, key, data):
        self.client.put_object(Bucket=self.name, Key=key, Body=data)

    def delete(self, key):
        self.client.delete_object(Bucket=self.name, Key=key)


@pytest.fixture
def bucket(minio, monkeypatch):
    for name, value in minio.environment.items():
        monkeypatch.setenv(name, value)
    s3._cached_client.cache_clear()
    yield Bucket()
    s3._cached_client.cache_clear()


@pytest.fixture
def mishaps(bucket, minio, monkeypatch):
    """A proxy before MinIO. Each request takes the next of this list: "busy", "cut" or None."""
    planned = []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            mishap = planned.pop(0) if planned else None
            if mishap == "busy":
                self.send_error(503)
                return
            with closing(http.client.HTTPConnection("127.0.0.1", minio.port)) as upstream:
                upstream.request("GET", self.path, headers=dict(self.headers))
                response = upstream.getresponse()
                body = response.read()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body[:100] if mishap == "cut" else body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{proxy.server_port}")
        yield planned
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
    listed = [entry.uri for entry in s3.list_prefix(bucket.uri.encode()) if isinstance(entry, Entry)]
    assert listed == [f"{bucket.uri}/{key}".encode() for key in keys]


def test_an_object_that_changes_after_the_listing_is_recorded_as_it_was_read(cli, bucket):
    bucket.put("a.pdf", text_pdf(1))
    bucket.put("gone.pdf", text_pdf(2))

    class Meddler(Observer):
        def judging(self, total):
            bucket.put("a.pdf", SCAN)
            bucket.delete("gone.pdf")

    scan([bucket.uri], Settings(depth=2, jobs=1), Meddler())
    changed, gone = cli.rows().values()
    assert (changed["sha256"], changed["size"]) == (hashlib.sha256(SCAN).hexdigest(), len(SCAN))
    assert gone["error"]["code"] == "not_found"
    cli.scan(bucket.uri)
    assert cli.counts() == {"listed": 1, "unchanged": 1, "deleted": 1}


def test_busy_answers_and_broken_downloads_are_retried(cli, bucket, mishaps):
    bucket.put("a.pdf", SCAN)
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
