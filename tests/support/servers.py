"""Real servers on free loopback ports. scripts/setup/servers.sh installs them."""

import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
from support.certificates import Certificates

SERVERS = Path(__file__).parents[2] / ".tools/servers"
SEARCH_PATH = os.pathsep.join([str(SERVERS / "bin"), os.environ["PATH"]])
PASSWORD = "s3cret-pass"


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [held.getsockname()[1] for held in sockets]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


class Server:
    user = None

    def __init__(self, folder):
        self.folder = Path(folder)
        self.port, self.tls_port, *self.spare_ports = free_ports(4)
        self._processes = []

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.launch()
        wait_until(self._is_up)

    def stop(self):
        """Abruptly, as a power cut would."""
        while self._processes:
            process = self._processes.pop()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def spawn(self, program, *arguments, **environment):
        path = shutil.which(program, path=SEARCH_PATH)
        if path is None:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(f"{program} is not installed: run scripts/setup/servers.sh")
        environment = {**os.environ, "PATH": SEARCH_PATH, "HOME": self.folder, **environment}
        with (self.folder / "server.log").open("ab") as log:
            process = subprocess.Popen(
                [path, *map(str, arguments)],
                env={name: str(value) for name, value in environment.items()},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                user=self.user,
            )
        self._processes.append(process)

    def _is_up(self):
        assert self._processes[-1].poll() is None, (self.folder / "server.log").read_text()
        try:
            return self.answers()
        except OSError:
            return False

    def answers(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True


class Broker(Server):
    """It listens on a second port with TLS, under the name `localhost` alone."""

    def __init__(self, folder):
        super().__init__(folder)
        self.certificates = Certificates(self.folder)

    def tls_url(self, query="", host="localhost"):
        url = self.url.replace("://", "s://").replace(f"127.0.0.1:{self.port}", f"{host}:{self.tls_port}")
        return f"{url}?{query}" if query else url


class Redis(Broker):
    @property
    def url(self):
        return f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"

    def launch(self):
        self.spawn(
            "redis-server",
            "--bind",
            "127.0.0.1",
            "--port",
            self.port,
            "--save",
            "",
            "--requirepass",
            PASSWORD,
            *("--tls-port", self.tls_port, "--tls-auth-clients", "optional"),
            *("--tls-cert-file", self.certificates.certificate, "--tls-key-file", self.certificates.key),
            *("--tls-ca-cert-file", self.certificates.ca),
        )


class RabbitMQ(Broker):
    CONSUMER_SECONDS = 1
    """How long a message may stay unacknowledged. RabbitMQ's default is half an hour."""

    @property
    def url(self):
        return f"amqp://triage:{PASSWORD}@127.0.0.1:{self.port}//"

    def launch(self):
        mapper, distribution = self.spare_ports
        (self.folder / "plugins").write_text("[].")
        (self.folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\ndistribution.listener.interface = 127.0.0.1\n"
            f"default_user = triage\ndefault_pass = {PASSWORD}\n"
            f"consumer_timeout = {self.CONSUMER_SECONDS * 1000}\n"
            f"listeners.ssl.1 = 127.0.0.1:{self.tls_port}\nssl_options.verify = verify_peer\n"
            f"ssl_options.fail_if_no_peer_cert = false\nssl_options.cacertfile = {self.certificates.ca}\n"
            f"ssl_options.certfile = {self.certificates.certificate}\n"
            f"ssl_options.keyfile = {self.certificates.key}\n"
        )
        self.spawn("epmd", "-address", "127.0.0.1", "-port", mapper)
        self.spawn(
            "rabbitmq-server",
            ERL_EPMD_ADDRESS="127.0.0.1",
            ERL_EPMD_PORT=mapper,
            RABBITMQ_NODENAME="test@localhost",
            RABBITMQ_DIST_PORT=distribution,
            RABBITMQ_CONFIG_FILE=self.folder / "rabbitmq.conf",
            RABBITMQ_ENABLED_PLUGINS_FILE=self.folder / "plugins",
            RABBITMQ_MNESIA_BASE=self.folder / "db",
            RABBITMQ_LOG_BASE=self.folder / "log",
            RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=(
                "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none -kernel inet_dist_use_interface {127,0,0,1}"
                " -rabbit channel_tick_interval 200"
            ),
        )

    def answers(self):
        socket.create_connection(("127.0.0.1", self.tls_port)).close()
        return super().answers()

    @property
    def log(self):
        return "".join(file.read_text() for file in sorted(self.folder.glob("log/*.log")))


class MinIO(Server):
    @property
    def environment(self):
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "testkey",
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def launch(self):
        self.spawn(
            *("minio", "server", self.folder / "data", "--address", f"127.0.0.1:{self.port}"),
            MINIO_ROOT_USER="testkey",
            MINIO_ROOT_PASSWORD=PASSWORD,
            MINIO_UPDATE="off",
            MINIO_BROWSER="off",
            MINIO_CALLHOME_ENABLE="off",
        )

    def answers(self):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == 200


class OpenSearch(Server):
    """With the one module that serves HTTP, so that it starts in seconds."""

    user = "nobody" if os.geteuid() == 0 else None  # it must not run as root

    def launch(self):
        installed = SERVERS / "libexec/opensearch"
        if installed.exists():
            for name in ("bin", "config", "modules/transport-netty4"):
                shutil.copytree(installed / name, self.folder / name)
            for name in ("lib", "agent"):
                (self.folder / name).symlink_to(installed / name)
            for name in ("plugins", "logs", "tmp"):
                (self.folder / name).mkdir()
            if self.user:
                subprocess.run(["chown", "-hR", self.user, self.folder], check=True)
                if subprocess.run(["test", "-r", installed], user=self.user).returncode:
                    pytest.skip("OpenSearch needs a user other than root who can read this checkout")
        options = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": self.spare_ports[0],
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        self.spawn(
            self.folder / "bin/opensearch",
            *(f"-E{name}={value}" for name, value in options.items()),
            OPENSEARCH_JAVA_HOME=SERVERS / "lib/jvm",
            OPENSEARCH_TMPDIR=self.folder / "tmp",
            OPENSEARCH_JAVA_OPTS="-Xms256m -Xmx256m -XX:TieredStopAtLevel=1 -XX:-AlwaysPreTouch",
        )

    def get(self, path):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", path)
            return json.load(connection.getresponse())

    def answers(self):
        return self.get("/_cluster/health?wait_for_status=green").get("status") == "green"
