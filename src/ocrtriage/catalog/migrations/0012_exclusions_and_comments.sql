-- Excluded files: an earlier scan listed them, and the user's globs have left them out since ---------------

-- Such a location, with its members, has neither analysis nor verdict, so no query for files or contents
-- meets it. Its result waits in the other two columns, for a scan that takes the file in again.
ALTER TABLE locations ADD COLUMN excluded INTEGER NOT NULL DEFAULT 0;
ALTER TABLE locations ADD COLUMN excluded_analysis INTEGER REFERENCES analyses ON DELETE SET NULL;
ALTER TABLE locations ADD COLUMN excluded_verdict TEXT;
CREATE INDEX excluded_locations ON locations (uri) WHERE excluded;
CREATE INDEX locations_by_excluded_analysis ON locations (excluded_analysis) WHERE excluded_analysis NOT NULL;

DROP INDEX IF EXISTS waiting_locations;
CREATE INDEX waiting_locations ON locations (id)
WHERE analysis IS NULL AND verdict IS NULL AND change != 'deleted' AND NOT excluded;

UPDATE locations
SET excluded = 1, excluded_analysis = analysis, excluded_verdict = verdict, analysis = NULL, verdict = NULL
WHERE change != 'deleted' AND uri IN (
    SELECT uri FROM notices n CROSS JOIN locations top USING (uri)
    WHERE kind = 'excluded' AND top.parent = 0 AND n.run > top.seen_run);

ALTER TABLE sources ADD COLUMN run INTEGER NOT NULL DEFAULT 0;  -- its latest scan
-- The files that the globs in `options` leave out have been marked as excluded.
ALTER TABLE sources ADD COLUMN globs_applied INTEGER NOT NULL DEFAULT 0;
UPDATE sources SET run = latest.run
FROM (SELECT CAST(value AS BLOB) AS uri, max(r.id) AS run FROM runs r, json_each(r.sources) GROUP BY 1) latest
WHERE latest.uri = sources.uri;

-- Globs of the setting `exclude` whose files have all been marked. That holds while `run` is the latest.
CREATE TABLE applied_globs (glob BLOB PRIMARY KEY, run INTEGER NOT NULL) WITHOUT ROWID;

-- Telling a new version of a file from damage to it, so that damage never costs a good copy -----------------

-- A PDF that opened without repair, and ends at its end marker. 0 if an earlier format recorded it.
ALTER TABLE analyses ADD COLUMN well_formed INTEGER NOT NULL DEFAULT 0;
-- A scan saw its original change in a way that may be damage. A later save does not undo damage.
ALTER TABLE copies ADD COLUMN change_unproved INTEGER NOT NULL DEFAULT 0;

-- A copy may outlive the analysis of its content, and a new version is told by its size.
ALTER TABLE forgotten ADD COLUMN size INTEGER;

-- Markdown is only a cache, and earlier releases laid pages out in another way.
DELETE FROM markdown;

-- Search ----------------------------------------------------------------------------------------------------

-- The words of sticky notes and other comments.
ALTER TABLE page_texts ADD COLUMN comments TEXT;  -- stored with `own`; NULL if an earlier format stored that
-- PDFs that have such pages. Their text stays searchable until the next search has read their comments.
CREATE TABLE unread_comments (
    sha256 TEXT PRIMARY KEY REFERENCES analyses (sha256) ON DELETE CASCADE
) WITHOUT ROWID;
INSERT INTO unread_comments SELECT sha256 FROM analyses a
WHERE coalesce(media_type, 'application/pdf') = 'application/pdf'
  AND EXISTS (SELECT 1 FROM page_texts WHERE sha256 = a.sha256 AND own NOT NULL);

-- The search index also holds runner-up readings, and the words of an OCR layer that a result has replaced.
INSERT OR IGNORE INTO unindexed SELECT sha256 FROM ocr_results;

-- The index's distinct terms, for `search --fuzzy`: see catalog/vocabulary.py.
CREATE TABLE vocabulary (length INTEGER, term TEXT, PRIMARY KEY (length, term)) WITHOUT ROWID;
-- It has one row once the copying of terms has begun.
CREATE TABLE vocabulary_progress (last_term TEXT);  -- NULL when all are copied

-- The saved summary, and the change feed ----------------------------------------------------------------------

DROP TABLE IF EXISTS blocks;
DROP TABLE IF EXISTS block_counts;

-- The counts that `status` and `search` show: see archive/summary.py. It has at most one row, which
-- `Catalog.transaction` deletes with any write.
CREATE TABLE summary (
    version TEXT NOT NULL,  -- ocrtriage's
    counts  BLOB NOT NULL   -- MessagePack
);

-- Nothing was written since `feed_files` was last compared. `Catalog.transaction` clears it too.
ALTER TABLE feed ADD COLUMN is_current INTEGER NOT NULL DEFAULT 0;

-- It rises when the content's pages, text or review answers change: see catalog/revisions.py.
ALTER TABLE analyses ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

-- Existing change tokens stay valid: saved states get the content's part of `file_states`, and its date.
ALTER TABLE feed_files ADD COLUMN page_count INTEGER NOT NULL DEFAULT 0;
UPDATE feed_files SET page_count = a.page_count,
    state = state || json_array(revision, damaged, needed_password, member_count, media_type, error_message)
FROM analyses a WHERE a.sha256 = feed_files.sha256;
UPDATE feed_files SET changed = c.changed FROM feed_contents c
WHERE c.sha256 = feed_files.sha256 AND state NOT NULL AND c.changed > feed_files.changed;

-- Each content that a file had before that file changed or left. It serves the exports that go by content.
CREATE TABLE feed_former_contents (
    sha256     TEXT PRIMARY KEY,
    most_pages INTEGER NOT NULL,  -- that it ever had, and that an index may thus hold
    changed    INTEGER NOT NULL   -- the clock
) WITHOUT ROWID;
CREATE INDEX feed_former_contents_by_change ON feed_former_contents (changed);
INSERT INTO feed_former_contents SELECT sha256, most_pages, max(changed, lost_file) FROM feed_contents;
DROP TABLE feed_contents;

-- Unattended runs -------------------------------------------------------------------------------------------

-- The latest runs of each command that changes the catalog or the archive.
CREATE TABLE command_runs (
    id          INTEGER PRIMARY KEY,
    command     TEXT NOT NULL,
    started_at  REAL NOT NULL,
    finished_at REAL,
    state       TEXT NOT NULL,  -- see `RunState`
    error       TEXT,
    counts      TEXT NOT NULL DEFAULT '{}'  -- JSON
);

-- What went wrong with single files when each step last tried them.
CREATE TABLE file_faults (
    step       TEXT NOT NULL,  -- scan, ocr, index, copy or replace
    uri        BLOB NOT NULL,
    member     BLOB NOT NULL,
    message    TEXT NOT NULL,
    pages      TEXT NOT NULL,  -- JSON list
    left_alone INTEGER NOT NULL,  -- nothing failed: a rule keeps the step off this file
    sha256     TEXT,  -- what the file held then
    told       INTEGER NOT NULL,
    PRIMARY KEY (uri, member, step, message)
) WITHOUT ROWID;
CREATE INDEX file_faults_by_content ON file_faults (sha256);

-- Files and folders that are read ahead of the others. A row goes once they have been.
CREATE TABLE priorities (id INTEGER PRIMARY KEY AUTOINCREMENT, uri BLOB NOT NULL UNIQUE);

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
