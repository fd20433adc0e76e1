-- Indexes for the counts in archive/summary.py --------------------------------------------------------------

-- The totals read this, and not the wide rows. A grouping by verdict then needs no sorting.
CREATE INDEX analyses_by_verdict
ON analyses (verdict, id, page_count, ocr_page_count, pages_awaiting_probe, member_count);
CREATE INDEX tallies_by_reason ON tallies (reason, layer, analysis, pages);
-- The few contents that a count must look at more closely. Its condition is `UNUSUAL` in catalog/totals.py.
CREATE INDEX unusual_analyses
ON analyses (id, verdict, page_count, ocr_page_count, error_code, damaged, needed_password, member_count)
WHERE NOT page_count OR error_code NOT NULL OR damaged OR needed_password OR member_count;
CREATE INDEX flagged_pages ON pages (analysis, number, reason, needs_ocr) WHERE needs_ocr;
CREATE INDEX replacements_by_original ON replacements (sha256, digest);
-- It shows whether anything was classified since an audit.
CREATE INDEX analyses_by_run ON analyses (run);
