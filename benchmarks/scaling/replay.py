"""A worker that reads nothing, and answers each job at once with a result from a catalog."""

import hashlib
import sys
from itertools import cycle

from msgspec.structs import replace

from ocrtriage.archive.serving import HANDLERS
from ocrtriage.catalog.analyses import load_result
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import iter_contents
from ocrtriage.jobs.classify import Classified
from ocrtriage.workers.base import Outcome, Runner
from ocrtriage.workers.broker.worker import Worker

SLOTS = 64


class Replay(Runner):
    capacity = SLOTS

    def __init__(self, results):
        self._results, self._outcomes = cycle(results), []

    def submit(self, job):
        result = replace(next(self._results), sha256=hashlib.sha256(job.uri).hexdigest())
        self._outcomes.append(Outcome(job, Classified("marker", result.sha256, result.size, result, True)))
        self.pending += 1

    def collect(self, timeout):
        outcomes, self._outcomes, self.pending = self._outcomes, [], 0
        return outcomes

    def close(self):
        pass


def main():
    url, folder = sys.argv[1:]
    with Catalog(folder) as catalog:
        results = [load_result(catalog, copies[0].sha256) for copies in iter_contents(catalog)]
    Worker(
        url, HANDLERS, lambda *_: Replay(results), SLOTS, lambda text: print(text, file=sys.stderr)
    ).serve()
