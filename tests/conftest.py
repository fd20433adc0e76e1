import os
import tempfile

import pytest
from support import layouts, scans, servers
from support.archive import Archive
from support.command import Command

# These are read on import. Without the second, the tika package would download and start a server.
os.environ.update(ORT_DISABLE_TELEMETRY="1", TIKA_CLIENT_ONLY="1")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """No test sees the settings or the cloud account of whoever runs it."""
    for name in list(os.environ):
        if name.startswith(("OCRTRIAGE_", "AWS_", "CELERY_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """The `ocrtriage` command, in an empty current folder."""
    monkeypatch.chdir(tmp_path)
    with Command(tmp_path) as command:
        yield command


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """An empty folder of files and its catalog, with settings that keep OCR cheap."""
    monkeypatch.setenv("OCRTRIAGE_JOBS", "1")
    monkeypatch.setenv("OCRTRIAGE_OCR_DPI", "200")
    archive = Archive(tmp_path)
    with archive.cli:
        yield archive


@pytest.fixture
def recorded_readings(monkeypatch):
    """For tests of bookkeeping, which need neither worker processes nor a fresh reading of each page."""
    from support.recorded import use_recorded_readings

    use_recorded_readings(monkeypatch)


@pytest.fixture
def redis(tmp_path_factory):
    with servers.Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def rabbitmq(tmp_path_factory):
    with servers.RabbitMQ(tmp_path_factory.mktemp("rabbitmq")) as server:
        yield server


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with servers.MinIO(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture
def opensearch():
    # Not below pytest's folder, which only this user may enter.
    with tempfile.TemporaryDirectory() as folder, servers.OpenSearch(folder) as server:
        yield server


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    """Not for the session: Playwright keeps an event loop running in the thread."""
    from support.browser import launched

    with launched(request.param) as browser:
        yield browser


@pytest.fixture(scope="module")
def window(browser):
    """Shared, since a new one costs Chromium a second. Our pages store nothing beyond their tab."""
    with browser.new_context() as context:
        context.new_page()  # or it would close with each test's last tab
        yield context


@pytest.fixture
def tab(window):
    """A browser tab. A script error in it fails the test."""
    errors, page = [], window.new_page()
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    for opened in window.pages[1:]:
        opened.close()
    # Playwright adds a style element for a screenshot, and Firefox reports that the page refused it.
    assert [error for error in errors if "style-src-elem" not in error.message] == []


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    def save(pdf, **options):
        path = tmp_path_factory.mktemp("pdf") / "file.pdf"
        pdf.save(path, **options)
        return path

    return save


@pytest.fixture(scope="session")
def report(save):
    return save(layouts.report())


@pytest.fixture(scope="session")
def scan(save):
    """Three pages."""
    return save(scans.scan(*[scans.LETTER] * 3))


@pytest.fixture(scope="session")
def mixed(save):
    """Page 1 is a scan, and page 2 is text."""
    return save(layouts.add_text_page(scans.scan(), heading="Tenancy"))
