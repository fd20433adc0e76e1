"""The messages between a supervisor and its worker, over the worker's standard input and output."""

from collections.abc import Iterator
from typing import IO, Any

import msgspec
from msgspec import Raw, Struct

from ocrtriage.model.locations import S3Access
from ocrtriage.model.results import Problem
from ocrtriage.workers.base import Limits

_LENGTH_BYTES = 8


class PipeMessage(Struct, tag=True, array_like=True):
    pass


class Setup(PipeMessage):
    """The first message. An idle worker may get another."""

    handler: str
    limits: Limits
    passwords: tuple[str, ...]
    s3: S3Access


class Release(PipeMessage):
    """An idle worker closes the files that it kept open, and forgets its passwords."""


class Start(PipeMessage):
    ticket: int
    job: Raw


class Reply(PipeMessage):
    ticket: int
    value: Any


class Ready(PipeMessage):
    pass


class Heartbeat(PipeMessage):
    ticket: int


class Question(PipeMessage):
    ticket: int
    value: Any


class Done(PipeMessage):
    ticket: int
    result: Raw
    problem: Problem | None


ToWorker = Setup | Release | Start | Reply
FromWorker = Ready | Heartbeat | Question | Done


def pack(value: object) -> Raw:
    return Raw(msgspec.msgpack.encode(value))


def send(pipe: IO[bytes], message: PipeMessage) -> None:
    body = msgspec.msgpack.encode(message)
    pipe.write(len(body).to_bytes(_LENGTH_BYTES) + body)
    pipe.flush()


def receive(pipe: IO[bytes], expected: Any) -> Iterator[Any]:
    """Yield the messages from a pipe, until the other end closes it."""
    decoder = msgspec.msgpack.Decoder(expected)
    while length := int.from_bytes(pipe.read(_LENGTH_BYTES)):
        body = pipe.read(length)
        if len(body) < length:
            return
        yield decoder.decode(body)
