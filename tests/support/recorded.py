"""Cheap OCR for tests of bookkeeping: jobs run in the test's process, and readings are replayed.

The real engine reads each distinct page once in a test run, so no recording can be out of date.
"""

import hashlib

from msgspec.structs import replace

from ocrtriage.document import recognise
from ocrtriage.jobs import running
from ocrtriage.workers.base import KeptOpen
from ocrtriage.workers.inline import InlineRunner

_readings = {}
_recognise_page = recognise.recognise_page


def _replayed(document, page, engine, **options):
    shown = hashlib.sha256(document.render(page, 72).tobytes()).digest()
    key = (
        shown,
        document.text(page),
        engine.name,
        *(options.get(name) for name in ("reason", "dpi", "min_confidence")),
    )
    if key not in _readings:
        _readings[key] = _recognise_page(document, page, engine, **options)
    return replace(_readings[key], page=page)


class _Runner(InlineRunner):
    def __init__(self, kind, _jobs, _limits, passwords, answer, s3):
        self._kept = KeptOpen()
        super().__init__(kind, passwords, answer or (lambda *_: None), s3, self._kept)

    def close(self):
        super().close()
        self._kept.close()


def use_recorded_readings(monkeypatch):
    monkeypatch.setattr(running, "LocalRunner", _Runner)
    monkeypatch.setattr(recognise, "recognise_page", _replayed)
