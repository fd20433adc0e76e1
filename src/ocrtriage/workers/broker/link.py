"""Reaching Redis or RabbitMQ, without ever showing the credentials."""

import re
import ssl
from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote, urlsplit

from ocrtriage.errors import MissingExtraError, OcrtriageError, UsageError
from ocrtriage.model.locations import without_credentials
from ocrtriage.workers.broker.options import Options, parse_options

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


class Broker:
    """A broker's checked address, and its Celery app. `str` gives the address without the credentials."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or "@" in parts.path + parts.query or "#" in url or ";" in url:
            raise UsageError(
                "The broker must be redis://HOST:PORT/DB or amqp://USER:PASSWORD@HOST:PORT/VHOST (rediss"
                " and amqps for TLS), with any / ? # ; or @ in the password percent-encoded."
            )
        self._shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self._secrets = [parts.password, unquote(parts.password)] if parts.password else []
        self._is_redis, uses_tls = parts.scheme.startswith("redis"), parts.scheme in ("rediss", "amqps")
        if self._is_redis and not re.fullmatch("(/[0-9]*)?", parts.path):
            raise UsageError("The broker's database, after the host, must be a number: redis://HOST:PORT/0.")
        options = parse_options(parts.query, tls=uses_tls)
        if not (uses_tls or options.private_network or _is_loopback(str(parts.hostname))):
            raise UsageError(
                f"The broker at {self} is on another machine and has no TLS, so paths and pages' text would"
                f" cross the network in the clear. Use {parts.scheme}s://, or, if nobody else can listen on"
                " that network, add the option private_network=true to the URL, after a ?."
            )
        tls = options.redis_tls() if self._is_redis else options.amqp_tls(str(parts.hostname))
        url = f"{parts.scheme}://{parts.netloc}{parts.path}"
        self.app = celery.Celery("ocrtriage", set_as_current=False, fixups=[])
        self.app.conf.update(
            broker_read_url=url,  # CELERY_BROKER_URL in the environment would beat broker_url
            broker_write_url=url,
            broker_use_ssl=tls if uses_tls else False,
            broker_connection_timeout=options.connect_timeout,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_heartbeat=0,  # a busy worker could not send them; reports do their job
            broker_transport_options=self._transport_options(options),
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

    def _transport_options(self, options: Options) -> dict[str, object]:
        if not self._is_redis:
            return {"read_timeout": options.socket_timeout, "write_timeout": options.socket_timeout}
        return {
            "socket_timeout": options.socket_timeout,
            "socket_connect_timeout": options.connect_timeout,
            "socket_keepalive": True,
            # Other Celery programs on this database have their own idea of when to restore a message.
            "unacked_key": "ocrtriage.unacked",
            "unacked_index_key": "ocrtriage.unacked_index",
            "unacked_mutex_key": "ocrtriage.unacked_mutex",
        }

    def scrub(self, text: object) -> str:
        """The text without the broker's password."""
        cleaned = without_credentials(str(text))
        for secret in self._secrets:
            cleaned = cleaned.replace(secret, "***")
        return cleaned

    def unusable(self, error: Exception) -> OcrtriageError:
        """Turn a failure to connect into an error for the user."""
        cause = self.scrub(error).rstrip(".")
        if rejection := rejected_certificate(error):
            cause = (
                f"its certificate is not accepted ({rejection.verify_message.rstrip('.')}). Use the host"
                " name that it was issued for, and name a private CA with ?ssl_ca_certs=FILE"
            )
        return OcrtriageError(f"The broker at {self} cannot be used: {cause}.")

    def errors(self) -> tuple[type[Exception], ...]:
        """The exception types that a broken connection raises."""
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
        """Publish JSON to a coordinator's reply queue. On Redis, also renew the queue's expiry."""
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


def _is_loopback(host: str) -> bool:
    """Whether the host is `localhost` or a loopback address.

    No name is looked up, since it may lead elsewhere by the time of a later connection.
    """
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def rejected_certificate(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    """Find a certificate error among an exception's causes. The clients wrap it in errors of their own."""
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error
