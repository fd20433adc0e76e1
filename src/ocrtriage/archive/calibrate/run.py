"""Try thresholds against reviewers' answers.

The search replays the rules over evidence. But what evidence a scan gathers depends on its thresholds, so
whatever is reported or proposed is also run for real, and the search is repeated with what that adds.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from msgspec import Struct
from msgspec.structs import asdict, replace

from ocrtriage.archive.calibrate.search import (
    DEFAULTS,
    Errors,
    LabelledPage,
    Pages,
    Trials,
    fit,
    pages_where,
    trade_off,
)
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.labels import AnsweredPage, PageKey, answered_pages
from ocrtriage.detect import identity
from ocrtriage.detect.rules import decide
from ocrtriage.jobs.classify import KIND, Classified, ClassifyJob
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.evidence import Evidence, FontCheck, Pixels
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.model.thresholds import DetectionSettings, Thresholds
from ocrtriage.settings import Settings, detection_part
from ocrtriage.workers.base import Runner

MIN_ANSWERS, MIN_OF_EACH_KIND = 30, 5
_ROUNDS = 4


class ThresholdChange(Struct, frozen=True):
    before: float
    after: float


class Calibration(Struct, frozen=True, kw_only=True):
    answers: int
    needing_ocr: int
    miss_weight: float
    before: Errors | None = None
    """None if there are too few answers."""
    after: Errors | None = None
    cross_validated: Errors | None = None
    """Both are None if there is no real gain."""
    changes: dict[str, ThresholdChange] = {}
    trade_off: list[Errors] = []
    unreached_files: int = 0


def calibrate(catalog: Catalog, settings: Settings, reporter: Reporter = SILENT) -> Calibration:
    """Look for thresholds that agree better with reviewers' answers. Nothing is saved."""
    pages, weight = list(answered_pages(catalog)), settings.miss_weight
    needing = sum(page.answer.needs_ocr for page in pages)
    found = Calibration(answers=len(pages), needing_ocr=needing, miss_weight=weight)
    if len(pages) < MIN_ANSWERS or min(needing, len(pages) - needing) < MIN_OF_EACH_KIND:
        return found
    identity.check_tools(settings)
    current = thresholds_of(settings)
    with open_local_runner(KIND, settings) as runner:
        bench = DetectorRuns(catalog, detection_part(settings), pages, runner, reporter)
        before = bench.wrong(current)
        bench.wrong(DEFAULTS)
        for _ in range(_ROUNDS):
            trials = bench.trials()
            proposed, held_out = fit(trials, current, weight)
            after = bench.wrong(proposed)
            if after == trials.wrong(proposed):
                break
    found = replace(
        found,
        before=trials.errors(before),
        trade_off=trade_off(trials, proposed),
        unreached_files=len(bench.unreached),
    )
    if not (trials.is_real_gain(before, after, weight) and trials.is_real_gain(before, held_out, weight)):
        return found
    old, new = asdict(current), asdict(proposed)
    return replace(
        found,
        after=trials.errors(after),
        cross_validated=trials.errors(held_out),
        changes={name: ThresholdChange(old[name], new[name]) for name in old if old[name] != new[name]},
    )


def thresholds_of(settings: Thresholds) -> Thresholds:
    return Thresholds(**{name: getattr(settings, name) for name in Thresholds.__struct_fields__})


@dataclass
class DetectorRuns:
    """Runs the detector on the answered pages, and keeps the fullest evidence of each."""

    catalog: Catalog
    settings: DetectionSettings
    pages: list[AnsweredPage]
    runner: Runner[ClassifyJob, Classified]
    reporter: Reporter = SILENT
    unreached: set[str] = field(default_factory=set)
    """Contents for which the stored evidence had to do."""

    def __post_init__(self) -> None:
        self._evidence = {page.key: page.evidence for page in self.pages}
        self._wrong: dict[Thresholds, Pages] = {}

    def wrong(self, thresholds: Thresholds) -> Pages:
        """The answered pages that a scan with these thresholds gets wrong."""
        if thresholds not in self._wrong:
            self._wrong[thresholds] = self._run(replace(self.settings, **asdict(thresholds)))
        return self._wrong[thresholds]

    def trials(self) -> Trials:
        """Set up a search over the evidence so far, with the results of the real runs filled in."""
        examples = [LabelledPage(p.key.sha256, self._evidence[p.key], p.answer.needs_ocr) for p in self.pages]
        trials = Trials(examples, _is_flagged)
        trials.tried.update(self._wrong)
        return trials

    def _run(self, settings: DetectionSettings) -> Pages:
        """Classify the answered files with these settings, and return the pages that come out wrong."""
        flagged = {page.key: _is_flagged(page.evidence, settings) for page in self.pages}
        if jobs := list(self._jobs(settings)):
            self.reporter.start("Classifying answered files again", len(jobs))
        for outcome in self.runner.run(jobs):
            sha256, result = str(outcome.job.stated_sha256), outcome.result and outcome.result.result
            if not (result and result.pages):
                self.unreached.add(sha256)
            for page in result.pages if result else ():
                if (key := PageKey(sha256, page.number)) in flagged:
                    flagged[key] = page.needs_ocr
                    self._evidence[key] = _fuller(page.evidence, self._evidence[key])
            self.reporter.advance()
        return pages_where(flagged[page.key] != page.answer.needs_ocr for page in self.pages)

    def _jobs(self, settings: DetectionSettings) -> Iterator[ClassifyJob]:
        """Yield a job for each answered file whose stored evidence does not settle its pages."""
        fingerprint = identity.fingerprint(settings)
        in_force = identity.fingerprint(self.settings)
        for sha256, group in groupby(self.pages, lambda page: page.key.sha256):
            pages = list(group)
            stored = pages[0].fingerprint
            # Under another fingerprint, even the first layers' evidence may be an older detector's.
            settled = stored == in_force and not any(
                _rests_on_later_checks(p.evidence, settings) for p in pages
            )
            if stored != fingerprint and not settled and sha256 not in self.unreached:
                # The whole file, as in a scan: one page's fonts and pictures bear on another's verdict.
                yield ClassifyJob(0, b"", settings, sha256, places=places_of(self.catalog, sha256))


def _is_flagged(evidence: Evidence, thresholds: Thresholds) -> bool:
    return decide(evidence, thresholds).reason.needs_ocr


def _rests_on_later_checks(evidence: Evidence, thresholds: Thresholds) -> bool:
    """Whether the page's verdict rests on checks of fonts or pixels, which thresholds can alter."""
    decision = decide(evidence, thresholds)
    gathered = evidence.fonts or evidence.pixels or evidence.cross_check
    return decision.wants_fonts or decision.wants_pixels or gathered is not None


def _fuller(new: Evidence, old: Evidence) -> Evidence:
    """Merge two runs' evidence of one page, keeping whichever check saw more.

    Checks stop as soon as the rules are satisfied.
    """

    def fonts_seen(check: FontCheck) -> int:
        return check.garbled_chars + check.misspelt_chars + check.unsettled_chars

    def pixels_seen(pixels: Pixels) -> tuple[bool, bool, int]:
        return not pixels.like_neighbours, not pixels.partial, pixels.layer_words + pixels.layer_words_unsure

    return replace(
        new,
        cross_check=new.cross_check or old.cross_check,
        fonts=max(filter(None, (new.fonts, old.fonts)), key=fonts_seen, default=None),
        pixels=max(filter(None, (new.pixels, old.pixels)), key=pixels_seen, default=None),
    )
