-- What ocrtriage made outside the database, and what has become of the files that it was made from.

ALTER TABLE locations RENAME COLUMN room TO byte_budget;
ALTER TABLE analyses RENAME COLUMN sheltered TO inherits_encryption;

ALTER TABLE copies ADD COLUMN folder BLOB;  -- its row in `outputs`
ALTER TABLE copies ADD COLUMN member BLOB NOT NULL DEFAULT x'';  -- with `source`, its original's location
ALTER TABLE copies ADD COLUMN sha256 TEXT;  -- the content that it was made from; NULL if that is not proved
-- The hash of what was written, saved before that takes its place. It proves a file to be ours. `marker`
-- then only spares reading the file again, and is NULL until the copy is in place.
ALTER TABLE copies ADD COLUMN digest TEXT;
-- A scan saw its original deleted or ruined, so whatever has that name later is another file.
ALTER TABLE copies ADD COLUMN orphaned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE copies ADD COLUMN granted TEXT;  -- JSON: the permissions that ocrtriage last gave it
CREATE INDEX copies_by_source ON copies (source);
CREATE INDEX copies_by_folder ON copies (folder);
CREATE INDEX copies_by_content ON copies (sha256);

-- Folders that were made for copies. A row is committed before its folder is made.
CREATE TABLE made_folders (
    path      BLOB PRIMARY KEY,
    temporary INTEGER NOT NULL,  -- it holds copies that are being written
    granted   TEXT               -- as in `copies`
) WITHOUT ROWID;

-- Every source that was ever scanned. `runs` has them only as text, which a name need not be.
CREATE TABLE sources (uri BLOB PRIMARY KEY) WITHOUT ROWID;

CREATE INDEX notices_by_uri ON notices (uri);

-- Places that could not be listed, or have gone. A row stays until its place is listed.
CREATE TABLE faults (
    uri     BLOB NOT NULL,
    kind    TEXT NOT NULL,
    message TEXT NOT NULL,
    run     INTEGER NOT NULL
);
CREATE INDEX faults_by_uri ON faults (uri);
INSERT INTO faults SELECT uri, kind, message, run FROM notices n
WHERE kind IN ('unlisted', 'bad_row') AND NOT EXISTS (
    SELECT 1 FROM runs r, json_each(r.sources)
    WHERE r.id > n.run AND finished_at NOT NULL AND instr(CAST(n.uri AS TEXT) || '/', rtrim(value, '/') || '/') = 1
);

-- It lies in a place that has gone, which may be a share that is only unmounted.
ALTER TABLE locations ADD COLUMN missing INTEGER NOT NULL DEFAULT 0;
CREATE INDEX missing_locations ON locations (uri) WHERE missing;
-- A missing location, too, has `moved_to` once its content turns up in a new place.
CREATE INDEX locations_by_move ON locations (moved_to) WHERE moved_to NOT NULL;

-- Contents that no file has any more, and when a scan first saw that. Their text expires from then.
CREATE TABLE departures (sha256 TEXT PRIMARY KEY, departed_at REAL NOT NULL) WITHOUT ROWID;

ALTER TABLE analyses ADD COLUMN unsettled_verdict TEXT;  -- a container's, until its members have theirs
UPDATE analyses SET unsettled_verdict = iif(verdict = 'SKIP', 'PARTIAL', verdict) WHERE member_count;

-- Every file that has a verdict, apart from missing ones whose content has turned up elsewhere.
DROP VIEW files;
CREATE VIEW files AS
SELECT l.id, l.uri, l.parent, l.member, l.analysis, l.seen_run, l.failures, l.sha256, l.size, l.missing,
       iif(a.member_count, coalesce(l.with_members, a.unsettled_verdict),
           coalesce(a.verdict, l.verdict)) AS verdict,
       coalesce(a.page_count, 0) AS page_count,
       coalesce(a.ocr_page_count, 0) AS ocr_page_count,
       coalesce(a.pages_needing_ocr, '[]') AS pages_needing_ocr,
       a.confidence,
       coalesce(a.damaged, 0) AS damaged,
       coalesce(a.needed_password, 0) AS needed_password,
       coalesce(a.error_code, l.error_code) AS error_code,
       coalesce(a.error_message, l.error_message) AS error_message,
       coalesce(a.judged_at, l.judged_at) AS judged_at,
       coalesce(a.media_type, l.media_type) AS media_type,
       coalesce(a.member_count, 0) AS member_count
FROM locations l LEFT JOIN analyses a ON a.id = l.analysis
WHERE (l.analysis NOT NULL OR l.verdict NOT NULL)
  AND NOT (l.missing AND EXISTS (SELECT 1 FROM locations WHERE analysis = l.analysis AND NOT missing));

-- The paths from which `extract` kept a content. They are no part of the archive, and serve `forget`.
CREATE TABLE extractions (
    uri      BLOB NOT NULL,
    analysis INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    PRIMARY KEY (analysis, uri)
) WITHOUT ROWID;

-- Contents that lie in locked containers alone, and whose earlier text has been withheld.
CREATE TABLE locked_away (sha256 TEXT PRIMARY KEY, locked_at REAL NOT NULL) WITHOUT ROWID;

-- Their OCR results, kept where no query for text looks.
CREATE TABLE withheld_ocr_results AS SELECT * FROM ocr_results WHERE FALSE;
CREATE INDEX withheld_by_content ON withheld_ocr_results (sha256);

-- It has a row while erased words may linger in the search index or the write-ahead log (1), or in
-- free space (2).
CREATE TABLE purge_due (due INTEGER PRIMARY KEY);

DROP TRIGGER forget_text;
