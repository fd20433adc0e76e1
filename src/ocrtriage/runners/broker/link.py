"""Reaching Redis or RabbitMQ, without ever showing the credentials."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from ocrtriage.errors import MissingExtraError, UsageError
from ocrtriage.locations import without_credentials

try:
    import celery
    import kombu
except ImportError:
    raise MissingExtraError("--broker", "broker") from None

TASK = "ocrtriage.batch"
WORK_QUEUE = "ocrtriage.work"
# The queue of a coordinator that was killed is dropped after this long.
ABANDONED_SECONDS = 3600
_SCHEMES = ("redis", "rediss", "amqp", "amqps")
_SOCKET_SECONDS = 10


class Broker:
    """`str` gives its address without the credentials."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or "@" in parts.path + parts.query + parts.fragment or ";" in url:
            raise UsageError(
                "The broker must be redis://HOST:PORT/DB or amqp://USER:PASSWORD@HOST:PORT/VHOST (rediss"
                " and amqps for TLS), with any / ? # ; or @ in the password percent-encoded."
            )
        self._shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        secrets = [parts.password or "", *re.findall(r"password=([^&]*)", parts.query)]
        self._secrets = [form for secret in secrets if secret for form in (secret, unquote(secret))]
        self._is_redis = parts.scheme.startswith("redis")
        self.app = celery.Celery("ocrtriage", set_as_current=False, fixups=[])
        self.app.conf.update(
            broker_read_url=url,  # CELERY_BROKER_URL in the environment would beat broker_url
            broker_write_url=url,
            broker_use_ssl=_verified_tls(parts.scheme, parts.hostname, parts.query),
            broker_connection_timeout=_SOCKET_SECONDS,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_heartbeat=0,  # a busy worker could not send them; reports do their job
            broker_transport_options=self._transport_options(),
            accept_content=["json"],
            task_serializer="json",
            task_default_queue=WORK_QUEUE,
            task_default_delivery_mode="transient",  # the coordinator sends again what is lost
            task_ignore_result=True,
            task_acks_late=True,
            # Redis hands over one message at a time anyway. With a limit, an acknowledgement that fails
            # during a restart would count against it for ever.
            worker_prefetch_multiplier=0 if self._is_redis else 1,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
            worker_redirect_stdouts=False,
        )

    def __str__(self) -> str:
        return self._shown

    def _transport_options(self) -> dict[str, object]:
        if not self._is_redis:
            return {"read_timeout": _SOCKET_SECONDS, "write_timeout": _SOCKET_SECONDS}
        return {
            "socket_timeout": _SOCKET_SECONDS,
            "socket_connect_timeout": _SOCKET_SECONDS,
            "socket_keepalive": True,
            # Other Celery programs on this database have their own idea of when to restore a message.
            "unacked_key": "ocrtriage.unacked",
            "unacked_index_key": "ocrtriage.unacked_index",
            "unacked_mutex_key": "ocrtriage.unacked_mutex",
        }

    def scrub(self, text: object) -> str:
        cleaned = without_credentials(str(text))
        for secret in self._secrets:
            cleaned = cleaned.replace(secret, "***")
        return cleaned

    def errors(self) -> tuple[type[Exception], ...]:
        """What a broken connection raises."""
        probe = self.app.connection_for_write()
        return (*probe.connection_errors, *probe.channel_errors, kombu.exceptions.OperationalError, OSError)

    def connect(self) -> Any:
        connection = self.app.connection_for_write()
        connection.ensure_connection(max_retries=0)
        return connection

    def drop(self, connection: Any) -> None:
        with suppress(*self.errors()):
            connection.collect(socket_timeout=1)

    def reply_queue(self, name: str) -> Any:
        return kombu.Queue(name, expires=ABANDONED_SECONDS, no_ack=True)

    def reply(self, connection: Any, queue: str, body: bytes) -> None:
        channel = connection.default_channel
        kombu.Producer(channel).publish(
            body,
            routing_key=queue,
            content_type="application/json",
            content_encoding="utf-8",
            delivery_mode=1,
        )
        if self._is_redis:
            channel.client.expire(queue, ABANDONED_SECONDS)

    def work_is_queued(self, connection: Any) -> bool:
        queue = self.app.amqp.queues[WORK_QUEUE](connection.default_channel)
        return bool(queue.queue_declare().message_count)


def _verified_tls(scheme: str, host: str | None, query: str) -> dict[str, object] | bool:
    """Left to itself, Celery would accept any certificate. Options in the URL take over from these."""
    import ssl

    if query or scheme not in ("rediss", "amqps"):
        return False
    if scheme == "rediss":
        return {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    return {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": host}
