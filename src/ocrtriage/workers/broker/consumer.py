"""Celery's consumer, changed so that a busy worker holds no message.

RabbitMQ closes the channel of a consumer that keeps one unacknowledged past `consumer_timeout`. The
coordinator's ledger, not the acknowledgement, is what gets each job done.
"""

from collections.abc import Callable
from typing import Any

from amqp.exceptions import PreconditionFailed  # type: ignore[import-untyped]
from celery.worker import loops, state
from celery.worker.consumer import Consumer

# A shorter wait is not worth two more exchanges with the broker.
HOLD_SECONDS = 0.2


def asked_to_stop() -> bool:
    """Whether Celery has had a signal to stop. Its handlers store an exit code, which may be 0."""
    return state.should_stop is not None or state.should_terminate is not None


def patient_consumer(has_room: Callable[[float], bool]) -> type:
    """Make a consumer class that takes no message while the worker is busy.

    `has_room(seconds)` waits that long at most for the worker to want another batch, and says whether it
    does.
    """

    class PatientConsumer(Consumer):  # type: ignore[misc]
        def call_soon_ack(self, *arguments: Any) -> Any:
            """Defer the acknowledgement to `perform_pending_operations`. Celery would send it at once."""
            return self.call_soon(*arguments)

        def perform_pending_operations(self) -> None:
            """Acknowledge the last message, and stop consuming for as long as the worker is busy.

            The loop calls this before each wait for a message.
            """
            if has_room(HOLD_SECONDS):
                super().perform_pending_operations()
                return
            self.task_consumer.cancel()  # first, or the acknowledgement would bring the next message
            super().perform_pending_operations()
            while not has_room(HOLD_SECONDS):
                if asked_to_stop():
                    return
            self.task_consumer.consume()

        def loop(self, *arguments: Any) -> None:
            """Run Celery's synchronous loop, which takes one message at a time."""
            try:
                loops.synloop(*arguments)
            except PreconditionFailed as error:  # the timeout all the same: this process was suspended
                raise ConnectionResetError(str(error)) from error

    return PatientConsumer
