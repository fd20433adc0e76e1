-- From format 5 to format 11. `from_format_5.py` runs after it, and fills in `sources` and the new columns of `copies`.

-- Sources and listing ---------------------------------------------------------------------------------------

ALTER TABLE locations RENAME COLUMN room TO byte_budget;
ALTER TABLE analyses RENAME COLUMN sheltered TO inherits_encryption;

-- Every source that was ever scanned, by its exact bytes. `runs` has the names only as text.
CREATE TABLE sources (
    uri     BLOB PRIMARY KEY,
    options TEXT  -- JSON: the options of its latest scan. NULL if they are not known
) WITHOUT ROWID;

CREATE INDEX notices_by_uri ON notices (uri);

-- Folders and manifests that could not be listed, or have gone. A row stays until a scan lists the place.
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

-- The file's whole folder has gone, which may be a share that is only unmounted.
ALTER TABLE locations ADD COLUMN missing INTEGER NOT NULL DEFAULT 0;
CREATE INDEX missing_locations ON locations (uri) WHERE missing;
-- A missing location, too, has `moved_to` once its content turns up in a new place.
CREATE INDEX locations_by_move ON locations (moved_to) WHERE moved_to NOT NULL;
CREATE INDEX members_by_name ON locations (uri, member) WHERE parent;
CREATE INDEX absent_locations ON locations (uri) WHERE error_code = 'not_found' AND change != 'deleted';

ALTER TABLE analyses ADD COLUMN unsettled_verdict TEXT;  -- a container's verdict until its members have theirs
UPDATE analyses SET unsettled_verdict = iif(verdict = 'SKIP', 'PARTIAL', verdict) WHERE member_count;

-- A fingerprint that starts with `outdated:` makes the next scan classify the content again. Of format 5's
-- results, only those of images stay valid, and those of PDFs with no attachment of an unsupported kind.
UPDATE analyses AS a
SET fingerprint = iif(needed_password, 'outdated:locked:', 'outdated:') || fingerprint
WHERE (media_type != 'application/pdf' AND media_type NOT LIKE 'image/%')
   OR (media_type IS NULL AND verdict IN ('CORRUPT', 'UNSUPPORTED'))
   OR EXISTS (SELECT 1 FROM members WHERE container = a.id AND error_code = 'not_pdf');
UPDATE locations SET fingerprint = 'outdated:' || fingerprint WHERE analysis IS NULL AND error_code = 'not_pdf';
CREATE INDEX outdated_analyses ON analyses (id) WHERE fingerprint LIKE 'outdated:%';

-- OCR results -----------------------------------------------------------------------------------------------

ALTER TABLE ocr_results ADD COLUMN page_language TEXT;  -- the page's own. `language` is the setting: auto, or names
ALTER TABLE ocr_results ADD COLUMN missing_language TEXT;  -- the page needs it, and its data was not installed
ALTER TABLE ocr_results ADD COLUMN doubt TEXT;  -- why the result is not verified
ALTER TABLE ocr_results ADD COLUMN details TEXT NOT NULL DEFAULT '{}';  -- JSON: the other fields of `OcrResult`
-- 0 where the outcome rests on the engine's confidence alone. The next `ocr` run assesses those again.
ALTER TABLE ocr_results ADD COLUMN assessed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX unassessed_ocr_results ON ocr_results (id) WHERE NOT assessed;
-- These let counts avoid the rows themselves, which hold the text.
DROP INDEX ocr_results_by_outcome;
CREATE INDEX ocr_results_by_outcome ON ocr_results (sha256, page, outcome, tier, confidence, doubt);
CREATE INDEX ocr_results_summed ON ocr_results (id, outcome, assessed, page_language, missing_language, doubt);
CREATE INDEX ocr_results_by_engine ON ocr_results (engine, id, seconds) WHERE outcome != 'failed';

-- Copies ----------------------------------------------------------------------------------------------------

ALTER TABLE outputs ADD COLUMN mirror INTEGER NOT NULL DEFAULT 0;  -- it also holds the files that need no OCR
ALTER TABLE outputs ADD COLUMN pdfa INTEGER NOT NULL DEFAULT 0;    -- a mirror's new copies are PDF/A

ALTER TABLE copies ADD COLUMN folder BLOB;  -- its row in `outputs`
ALTER TABLE copies ADD COLUMN member BLOB NOT NULL DEFAULT x'';  -- with `source`, its original's location
ALTER TABLE copies ADD COLUMN sha256 TEXT;  -- the content that it was made from; NULL if that is not proved
-- The hash of what was written, saved before the file takes its place. It proves the file to be ours. `marker`
-- only spares hashing it again, and is NULL until the copy is in place.
-- A row whose `digest` is its `sha256` is a clone: a mirror's unchanged copy of the original.
ALTER TABLE copies ADD COLUMN digest TEXT;
-- A scan saw its original deleted or ruined, so whatever has that name later is another file.
ALTER TABLE copies ADD COLUMN orphaned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE copies ADD COLUMN granted TEXT;  -- JSON: the permissions that ocrtriage last gave it
DELETE FROM copies WHERE refusal NOT NULL;
-- The marker of a clone's original. It shows a change to a file of an unsupported kind, which no scan hashes.
ALTER TABLE copies RENAME COLUMN refusal TO source_marker;
CREATE INDEX copies_by_source ON copies (source, member);
CREATE INDEX copies_by_folder ON copies (folder);
CREATE INDEX copies_by_content ON copies (sha256);

-- Contents of which no copy could be made. One is tried again when its recipe changes.
CREATE TABLE refusals (sha256 TEXT PRIMARY KEY, recipe TEXT NOT NULL, message TEXT NOT NULL) WITHOUT ROWID;

-- Folders that were made for copies. A row is committed before its folder is made.
CREATE TABLE made_folders (
    path      BLOB PRIMARY KEY,
    temporary INTEGER NOT NULL,  -- it holds copies that are being written
    granted   TEXT               -- as in `copies`
) WITHOUT ROWID;

-- Copies that have taken their originals' places. A row is committed before anything in the archive is touched,
-- and stays until the original is back.
CREATE TABLE replacements (
    id            INTEGER PRIMARY KEY,
    path          BLOB NOT NULL,     -- the copy's
    source        BLOB NOT NULL,     -- the original's: the same, unless that is an image
    sha256        TEXT NOT NULL,     -- the original's
    digest        TEXT NOT NULL,     -- the copy's
    backup        BLOB,              -- NULL for an image, which stays where it is
    changed_pages TEXT NOT NULL,     -- JSON: those that gained text
    last_result   INTEGER NOT NULL,  -- the copy has the words of its OCR results up to this id
    replaced_at   REAL,              -- NULL until the copy has been seen in its place
    part          BLOB               -- while the file is being changed: the name of the temporary one
);
CREATE INDEX replacements_by_path ON replacements (path);
CREATE INDEX replacements_by_source ON replacements (source);
CREATE INDEX replacements_by_digest ON replacements (digest);

-- Text, and erasing it --------------------------------------------------------------------------------------

-- A file's title, date and mail headers. They are read with its text, and erased with it.
CREATE TABLE properties (sha256 TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID;

-- Kept so that an export converts only what is new. Any change to the content removes it.
CREATE TABLE markdown (
    sha256  TEXT PRIMARY KEY,
    version TEXT NOT NULL,  -- ocrtriage's
    pages   BLOB NOT NULL   -- JSON, deflated
);

-- Its rowid is a location's id. The terms are those of the last part of its name.
CREATE VIRTUAL TABLE name_index USING fts5 (terms, tokenize = 'ascii');

-- The search index also holds, joined, each word that is hyphenated at a line's end.
INSERT OR IGNORE INTO unindexed SELECT sha256 FROM page_texts WHERE instr(own, '-' || char(10));

-- The paths from which `extract` kept a content, so that `forget` can find it. They are no part of the archive.
CREATE TABLE extractions (
    uri      BLOB NOT NULL,
    analysis INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    PRIMARY KEY (analysis, uri)
) WITHOUT ROWID;

-- Contents that no file has any more, and when a scan first saw that. Their text expires from then.
CREATE TABLE departures (sha256 TEXT PRIMARY KEY, departed_at REAL NOT NULL) WITHOUT ROWID;

-- Contents that now lie only in password-protected containers. Their text is withheld.
CREATE TABLE locked_away (sha256 TEXT PRIMARY KEY, locked_at REAL NOT NULL) WITHOUT ROWID;

-- Their OCR results, kept where no query for text looks. The columns must stay those of `ocr_results`.
CREATE TABLE withheld_ocr_results AS SELECT * FROM ocr_results WHERE FALSE;
CREATE INDEX withheld_by_content ON withheld_ocr_results (sha256);

-- It has a row while erased words may linger in the search index or the write-ahead log (1), or in
-- free space (2).
CREATE TABLE purge_due (due INTEGER PRIMARY KEY);

-- The change feed: see catalog/feed.py ----------------------------------------------------------------------

-- A change token is this one row.
CREATE TABLE feed (
    catalog TEXT NOT NULL,    -- random
    clock   INTEGER NOT NULL  -- milliseconds since 1970, or more: it rises with every change
);
INSERT INTO feed VALUES (lower(hex(randomblob(4))), 0);

-- The view `file_states`, as it was when it was last compared.
CREATE TABLE feed_files (
    location   INTEGER PRIMARY KEY REFERENCES locations,
    sha256     TEXT,
    most_pages INTEGER NOT NULL,  -- that it ever had, and that an index may thus hold
    state      TEXT,              -- NULL once the file has gone
    added      INTEGER NOT NULL,  -- the clock
    changed    INTEGER NOT NULL
);
CREATE INDEX feed_files_by_change ON feed_files (changed);

-- Files that `forget` erased. An index must still be told to drop their records.
CREATE TABLE feed_forgotten (
    id         TEXT PRIMARY KEY,  -- the record's: a hash of its path
    most_pages INTEGER NOT NULL,
    changed    INTEGER NOT NULL
) WITHOUT ROWID;

-- Format 12 replaces this table.
CREATE TABLE feed_contents (
    sha256     TEXT PRIMARY KEY,
    revision   INTEGER NOT NULL DEFAULT 0,
    most_pages INTEGER NOT NULL DEFAULT 0,
    changed    INTEGER NOT NULL DEFAULT 0,
    lost_file  INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- Review ----------------------------------------------------------------------------------------------------

-- The samples that are not finished, so that `review` goes on where it stopped.
CREATE TABLE review_samples (
    id       INTEGER PRIMARY KEY,
    size     INTEGER NOT NULL,
    seed     INTEGER NOT NULL,
    verdicts TEXT NOT NULL,    -- sorted, and joined by commas
    unlocked INTEGER NOT NULL  -- it was drawn with passwords
);

CREATE TABLE review_pages (
    sha256    TEXT NOT NULL REFERENCES analyses (sha256) ON DELETE CASCADE,
    page      INTEGER NOT NULL,
    sample    INTEGER NOT NULL REFERENCES review_samples ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    earlier   REAL,  -- the time of the answer that it had when it was drawn
    set_aside TEXT,  -- if it could not be shown when that was last tried: absent or faulty
    PRIMARY KEY (sha256, page, sample)
) WITHOUT ROWID;
CREATE INDEX review_pages_by_sample ON review_pages (sample, position);

-- The pages that are assigned to a reviewer, and so to no other.
CREATE TABLE review_leases (
    sha256     TEXT NOT NULL REFERENCES analyses (sha256) ON DELETE CASCADE,
    page       INTEGER NOT NULL,
    reviewer   TEXT NOT NULL,     -- a browser tab
    process    INTEGER NOT NULL,  -- its server's
    expires_at REAL NOT NULL,
    PRIMARY KEY (sha256, page)
) WITHOUT ROWID;
