"""The Celery worker. Its one task hands a batch to the supervisor, which says when it wants more."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any

import msgspec

from ocrtriage.errors import OcrtriageError
from ocrtriage.workers.base import JobKind, Runner
from ocrtriage.workers.broker.dispatcher import BatchDispatcher
from ocrtriage.workers.broker.link import TASK, Broker, rejected_certificate
from ocrtriage.workers.broker.messages import Batch, Report, Terms, revision_of

# After refusing a batch, leave the queue to the workers that can do it.
REFUSAL_PAUSE_SECONDS = 1


class Worker:
    """Runs the named handlers and no others, each in a runner that `open_runner` makes."""

    def __init__(
        self,
        url: str,
        handlers: Collection[str],
        open_runner: Callable[[JobKind[Any, Any], Terms], Runner[Any, Any]],
        slots: int,
        say: Callable[[str], None],
        name: str | None = None,
    ) -> None:
        self._broker = Broker(url)
        self._handlers, self._open_runner, self._say = handlers, open_runner, say
        self._blank = Report(name or f"{socket.gethostname()}-{os.getpid()}", slots)
        self._dispatchers: dict[tuple[str, Terms], BatchDispatcher] = {}
        self._last_dispatcher: BatchDispatcher | None = None
        self._connection: Any = None
        self._posting = threading.Lock()
        self._last_run = ""

    def serve(self) -> None:
        """Take jobs until SIGTERM or Ctrl-C. Jobs in hand then go back to their coordinators.

        Any other end raises OcrtriageError.
        """
        from celery import signals

        from ocrtriage.workers.broker.consumer import asked_to_stop, patient_consumer

        self._check_certificate()

        def take(text: str) -> None:
            self._take(text)

        def ready(**_: object) -> None:
            self._say(f"The worker {self._blank.worker} is ready at {self._broker}.")

        def log_through_us(**_: object) -> None:
            logging.basicConfig(level=logging.WARNING, handlers=[_Log(self._broker, self._say)], force=True)
            # Celery's advice, on pickle or on its own flags, is nothing that a user can act on.
            logging.captureWarnings(True)
            logging.getLogger("py.warnings").disabled = True

        signals.worker_ready.connect(ready)
        signals.setup_logging.connect(log_through_us)
        app = self._broker.app
        app.task(name=TASK, shared=False)(take)
        try:
            app.Worker(
                pool_cls="solo",
                concurrency=1,
                consumer_cls=patient_consumer(self._has_room),
                use_eventloop=False,
                quiet=True,
                without_mingle=True,
                without_gossip=True,
                without_heartbeat=True,
            ).start()
        finally:
            for dispatcher in self._dispatchers.values():
                dispatcher.stop()
        if not asked_to_stop():  # Celery logs the error that ends it, and returns
            raise OcrtriageError(
                f"The worker {self._blank.worker} cannot go on with the broker at {self._broker}, for the"
                " reason above. Its jobs go to other workers."
            )

    def _check_certificate(self) -> None:
        """Raise if the broker's certificate is rejected. A broker that is only down is waited for."""
        try:
            self._connection = self._broker.connect()
        except self._broker.errors() as error:
            if rejected_certificate(error):
                raise self._broker.unusable(error) from None

    def _has_room(self, seconds: float) -> bool:
        dispatcher = self._last_dispatcher
        return dispatcher is None or not dispatcher.is_alive() or dispatcher.has_room.wait(seconds)

    def _take(self, text: str) -> None:
        """Hand a batch from the broker to its dispatcher, or refuse it."""
        batch = msgspec.json.decode(text, type=Batch)
        try:
            kind, jobs = self._checked(batch)
            if (key := (batch.handler, batch.terms)) not in self._dispatchers:
                self._dispatchers[key] = BatchDispatcher(
                    self._open_runner(kind, batch.terms), self._blank, self._post
                )
                self._dispatchers[key].start()
            dispatcher = self._dispatchers[key]
            if dispatcher.error:
                raise OcrtriageError(str(self._dispatchers.pop(key).error))
        except (OcrtriageError, msgspec.ValidationError) as error:
            self._refuse(batch, str(error).rstrip("."))
            return
        dispatcher.accept(batch, jobs)
        self._last_dispatcher = dispatcher

    def _checked(self, batch: Batch) -> tuple[JobKind[Any, Any], dict[int, Any]]:
        """Decode a batch's jobs.

        Raises unless their handler is allowed and their revision is this worker's.
        """
        if batch.handler not in self._handlers:
            raise OcrtriageError(f"it has no jobs of the kind {batch.handler!r}")
        kind: JobKind[Any, Any] = import_module(batch.handler).KIND
        if not kind.batch_size:
            raise OcrtriageError(f"{batch.handler} does not run through a broker")
        try:
            jobs = {
                ticket: msgspec.json.decode(job, type=kind.job_type) for ticket, job in batch.jobs.items()
            }
        except msgspec.ValidationError as error:
            raise OcrtriageError(
                f"it has another revision than this run's {batch.revision} ({error})"
            ) from None
        if (own := revision_of(kind, next(iter(jobs.values())))) != batch.revision:
            raise OcrtriageError(f"it has {own}, and this run has {batch.revision}")
        return kind, jobs

    def _refuse(self, batch: Batch, reason: str) -> None:
        """Hand a batch back, printing the reason once a run. Then pause, so that others can take it."""
        if batch.reply_to != self._last_run:
            self._last_run = batch.reply_to
            self._say(f"This worker cannot take part in a run: {reason}.")
        self._post(
            batch.reply_to, msgspec.structs.replace(self._blank, returned=list(batch.jobs), refusal=reason)
        )
        time.sleep(REFUSAL_PAUSE_SECONDS)

    def _post(self, queue: str, report: Report) -> bool:
        """Send a report to a coordinator's queue, and say whether that worked."""
        with self._posting:
            for _ in range(2):  # a connection that lay idle may have been closed
                try:
                    self._connection = self._connection or self._broker.connect()
                    self._broker.reply(self._connection, queue, msgspec.json.encode(report))
                except self._broker.errors():
                    if self._connection:
                        self._broker.drop(self._connection)
                    self._connection = None
                else:
                    return True
            return False


class _Log(logging.Handler):
    """Celery's warnings, one line each and without credentials."""

    def __init__(self, broker: Broker, say: Callable[[str], None]) -> None:
        super().__init__()
        self._broker, self._say = broker, say

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage().strip().partition("\n")[0]
        if record.exc_info and (error := record.exc_info[1]):  # Redis's errors show their cause only to `str`
            text = text.replace(repr(error), str(error) or repr(error))
        self._say(self._broker.scrub(text))
