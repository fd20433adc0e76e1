"""The catalog in numbers.

The queries that pass over every file stay within indexes. The others visit the unusual files.
"""

from collections import Counter

from msgspec import Struct

from ocrtriage.catalog.backlog import counted_files, image_pdfs, saved_ocr_pages
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import EXAMPLES, Cause, Example
from ocrtriage.model.locations import Location
from ocrtriage.model.results import Reason, Verdict

UNUSUAL = "(NOT page_count OR error_code NOT NULL OR damaged OR needed_password OR member_count)"
"""The condition of the index `unusual_analyses`, which SQLite uses only if a query repeats it."""


class Tally(Struct):
    files: int = 0
    pages: int = 0
    pages_needing_ocr: int = 0

    def add(self, files: int, pages: int, pages_needing_ocr: int) -> None:
        self.files += files
        self.pages += pages
        self.pages_needing_ocr += pages_needing_ocr


class Totals(Struct, frozen=True, kw_only=True):
    """Every copy of a content counts, except where a name says `distinct`."""

    files: int
    pages: int
    pages_needing_ocr: int
    """That the detector flags now."""
    distinct_pages_needing_ocr: int
    pages_for_ocr: int
    """Those that need OCR or have had it. Damaged pages are left out, since OCR cannot mend them."""
    distinct_pages_for_ocr: int
    pages_given_text: int
    """Distinct pages of replaced files that need no OCR because they have had it."""
    reasons_given_text: dict[Reason, int]
    """The part of `reasons` that describes the text that `replace` added."""
    duplicates: int
    """Files beyond the first with each content."""
    image_pdfs: int
    """The PDFs that `replace` put beside images. Their images count, so they are in no other count."""
    damaged: int
    partly_checked: int
    """PARTIAL files that are so only because a part of them could not be checked. No page needs OCR."""
    pages_awaiting_probe: int
    members: int
    """Files that lie inside others."""
    containers: int
    unsupported: dict[str, int]
    """Files by media type, the commonest first."""
    awaiting_extra: int
    """Those of them that the Tika extra would read."""
    verdicts: dict[Verdict, Tally]
    reasons: dict[Reason, int]
    """Pages."""
    layers: dict[int, int]
    """Pages, by the layer that settled them."""

    @property
    def pages_saved(self) -> int:
        """How many pages need not be read, compared with running OCR on every page of every file."""
        return self.pages - self.distinct_pages_for_ocr

    @property
    def unclassified(self) -> int:
        return sum(tally.files for verdict, tally in self.verdicts.items() if not verdict.judged)


def unusual_files(condition: str) -> str:
    """Build a table `l` of the `files` that have no analysis, or an unusual one that meets the condition."""
    return f"""(
        SELECT id FROM locations WHERE analysis IS NULL
        UNION ALL SELECT l.id FROM (SELECT id FROM analyses WHERE {UNUSUAL} AND ({condition})) a
        CROSS JOIN locations l ON l.analysis = a.id) CROSS JOIN files l USING (id)"""


def count_totals(catalog: Catalog, run: int | None = None, pages: str | None = None) -> Totals:
    """Count the files that are there and their pages, or only those that one scan listed.

    `pages` names a table that holds `ocr_pages` for the same files.
    """
    db, scope = catalog.db, counted_files(run)
    verdicts, sums = {verdict: Tally() for verdict in Verdict}, Counter[str]()
    for verdict, *tally, awaiting in db.execute(
        "SELECT a.verdict, count(*), sum(page_count), sum(ocr_page_count), sum(pages_awaiting_probe)"
        " FROM analyses a INDEXED BY analyses_by_verdict CROSS JOIN locations l ON analysis = a.id"
        f" WHERE NOT member_count AND {scope} GROUP BY 1"
    ):
        verdicts[verdict].add(*tally)
        sums.update(awaiting=awaiting)
    # A container's verdict, and that of a file with no analysis, belong to its location.
    unsupported = Counter[str]()
    for verdict, is_left, kind, *tally, awaiting, containers, damaged, awaiting_extra in db.execute(
        f"""SELECT verdict, analysis IS NULL OR member_count > 0,
                iif(verdict = 'UNSUPPORTED',
                    coalesce(media_type, iif(error_code = 'empty', 'empty', 'unknown')), ''),
                count(*), sum(page_count), sum(ocr_page_count),
                sum(iif(member_count, (SELECT pages_awaiting_probe FROM analyses WHERE id = analysis), 0)),
                sum(member_count > 0), sum(damaged),
                sum(verdict = 'UNSUPPORTED' AND error_code IS 'missing_extra')
            FROM {unusual_files("member_count OR damaged OR verdict = 'UNSUPPORTED'")}
            WHERE {scope} GROUP BY 3, 1, 2"""
    ):
        if is_left:
            verdicts[verdict].add(*tally)
        if verdict == Verdict.UNSUPPORTED:
            unsupported[kind] += tally[0]
        sums.update(awaiting=awaiting, containers=containers, damaged=damaged, awaiting_extra=awaiting_extra)
    reasons, layers = Counter[Reason](), Counter[int]()
    for reason, layer, count in db.execute(
        "SELECT reason, layer, sum(pages) FROM tallies INDEXED BY tallies_by_reason"
        f" CROSS JOIN locations l USING (analysis) WHERE {scope} GROUP BY 1, 2"
    ):
        reasons[Reason(reason)] += count
        layers[layer] += count
    pages = pages or saved_ocr_pages(catalog, run)
    flagged, mended, for_ocr, distinct_for_ocr = db.execute(
        "SELECT total(needs_ocr), total(NOT needs_ocr), total(copies * (state != 'damaged')),"
        f" total(is_distinct AND state != 'damaged') FROM {pages} WHERE copies"
    ).fetchone()
    given = db.execute(
        f"""SELECT reason, sum(copies) FROM (
                SELECT reason, copies FROM {pages} WHERE copies AND has_our_text AND state != 'damaged'
                UNION ALL SELECT reason, 1 FROM ({image_pdfs(run)}) CROSS JOIN analyses a USING (sha256)
                CROSS JOIN pages ON analysis = a.id WHERE needs_ocr AND reason != 'unreadable')
            GROUP BY 1"""
    )
    classified = f"FROM locations l WHERE analysis NOT NULL AND {scope}"
    return Totals(
        files=sum(tally.files for tally in verdicts.values()),
        pages=sum(tally.pages for tally in verdicts.values()),
        pages_needing_ocr=sum(tally.pages_needing_ocr for tally in verdicts.values()),
        distinct_pages_needing_ocr=int(flagged),
        pages_for_ocr=int(for_ocr),
        distinct_pages_for_ocr=int(distinct_for_ocr),
        pages_given_text=int(mended),
        reasons_given_text={Reason(reason): count for reason, count in given},
        duplicates=catalog.count(f"SELECT count(*) - count(DISTINCT analysis) {classified}"),
        image_pdfs=catalog.count(f"SELECT count(DISTINCT id) FROM ({image_pdfs(run)})"),
        damaged=sums["damaged"],
        partly_checked=(sums["containers"] or sums["damaged"]) and _count_partly_checked(catalog, scope),
        pages_awaiting_probe=sums["awaiting"],
        members=catalog.count(
            "SELECT count(*) FROM locations l INDEXED BY members_by_name"
            f" WHERE parent AND (analysis NOT NULL OR verdict NOT NULL) AND {scope}"
        ),
        containers=sums["containers"],
        unsupported=dict(unsupported.most_common()),
        awaiting_extra=sums["awaiting_extra"],
        verdicts=verdicts,
        reasons={reason: reasons[reason] for reason in Reason},
        layers={layer: layers[layer] for layer in (1, 2, 3)},
    )


def _count_partly_checked(catalog: Catalog, scope: str) -> int:
    """Count the PARTIAL files in the SQL `scope` in which no page needs OCR, not even a member's."""
    return catalog.count(
        f"""WITH RECURSIVE holds_flagged (id) AS (
                SELECT parent FROM (SELECT DISTINCT analysis FROM pages WHERE needs_ocr)
                CROSS JOIN locations USING (analysis) WHERE parent
                UNION SELECT parent FROM holds_flagged CROSS JOIN locations USING (id) WHERE parent)
            SELECT count(*) FROM {unusual_files("member_count OR damaged")}
            WHERE verdict = 'PARTIAL' AND NOT ocr_page_count AND {scope} AND id NOT IN holds_flagged"""
    )


def count_unclassified(catalog: Catalog) -> list[Cause]:
    """The files that have an error, grouped by verdict and error code."""
    causes: dict[tuple[str, str], Cause] = {}
    for verdict, code, uri, member, message in catalog.db.execute(
        f"SELECT verdict, error_code, uri, member, error_message FROM {unusual_files('error_code NOT NULL')}"
        " WHERE error_code NOT NULL AND NOT missing ORDER BY 1, 2, 3, 4"
    ):
        cause = causes.get((verdict, code)) or Cause(Verdict(verdict), code, 0, [])
        causes[verdict, code] = cause
        cause.files += 1
        if cause.files <= EXAMPLES:
            cause.examples.append(Example(str(Location.stored(uri, member)), message))
    return list(causes.values())


def count_missing(catalog: Catalog) -> int:
    query = "SELECT count(*) FROM locations WHERE missing AND NOT excluded"
    return catalog.count(query)
