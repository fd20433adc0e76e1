-- Mail, documents and containers are read differently now, and more kinds are read. The next scan classifies
-- them again, since their fingerprints no longer match. Images stay, and so do PDFs, unless they hold a file
-- that was set aside.

UPDATE analyses AS a
SET fingerprint = iif(needed_password, 'outdated:locked:', 'outdated:') || fingerprint
WHERE (media_type != 'application/pdf' AND media_type NOT LIKE 'image/%')
   OR (media_type IS NULL AND verdict IN ('CORRUPT', 'UNSUPPORTED'))
   OR EXISTS (SELECT 1 FROM members WHERE container = a.id AND error_code = 'not_pdf');

UPDATE locations SET fingerprint = 'outdated:' || fingerprint WHERE analysis IS NULL AND error_code = 'not_pdf';

CREATE INDEX outdated_analyses ON analyses (id) WHERE fingerprint LIKE 'outdated:%';
-- What a file says about itself. It is read with the file's text, and erased with it.
CREATE TABLE properties (sha256 TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID;

-- Kept so that an export converts only what is new. Any change to the content removes it.
CREATE TABLE markdown (
    sha256  TEXT PRIMARY KEY,
    version TEXT NOT NULL,  -- ocrtriage's
    pages   BLOB NOT NULL   -- JSON, deflated
);

-- Its rowid is a location's. The terms are those of the last part of its name.
CREATE VIRTUAL TABLE name_index USING fts5 (terms, tokenize = 'ascii');

-- Phrases are now found across a word that is broken at a line's end.
INSERT OR IGNORE INTO unindexed
SELECT sha256 FROM page_texts WHERE instr(own, '-' || char(10))
UNION SELECT sha256 FROM ocr_results WHERE instr(text, '-' || char(10));

-- The feed: when each exported record last changed. A change token is this row.
CREATE TABLE feed (
    catalog TEXT NOT NULL,    -- random
    clock   INTEGER NOT NULL  -- milliseconds since 1970, or more: it rises with every change
);
INSERT INTO feed VALUES (lower(hex(randomblob(4))), 0);

DROP INDEX copies_by_source;
CREATE INDEX copies_by_source ON copies (source, member);

-- All that a file's record has from its location. The rest comes from its content.
CREATE VIEW file_states AS
SELECT id, iif(analysis, sha256, NULL) AS sha256, page_count,
       json_array(verdict, error_code, iif(analysis, NULL, json_array(sha256, size)),
           (SELECT group_concat(hex(path) || coalesce(digest, '')) FROM copies c
            WHERE source = f.uri AND c.member = f.member AND c.sha256 = f.sha256
              AND marker NOT NULL AND NOT orphaned AND digest IS NOT c.sha256),
           (SELECT group_concat(id) FROM replacements WHERE source = f.uri AND replaced_at NOT NULL)) AS state
FROM files f;

-- `file_states`, as they were when last compared.
CREATE TABLE feed_files (
    location   INTEGER PRIMARY KEY REFERENCES locations,
    sha256     TEXT,
    most_pages INTEGER NOT NULL,  -- that it ever had, and that an index may thus hold
    state      TEXT,              -- NULL once the file has gone
    added      INTEGER NOT NULL,  -- the clock
    changed    INTEGER NOT NULL
);
INSERT INTO feed_files SELECT *, 0, 0 FROM file_states;

-- Files that `forget` erased. An index must still be told to drop their records.
CREATE TABLE feed_forgotten (
    id         TEXT PRIMARY KEY,  -- the record's: a hash of its path
    most_pages INTEGER NOT NULL,
    changed    INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE feed_contents (
    sha256     TEXT PRIMARY KEY,
    revision   INTEGER NOT NULL DEFAULT 0,  -- counts the changes to its verdict and text
    most_pages INTEGER NOT NULL DEFAULT 0,  -- before its latest analysis
    changed    INTEGER NOT NULL DEFAULT 0,
    lost_file  INTEGER NOT NULL DEFAULT 0   -- when a file last ceased to have it
) WITHOUT ROWID;

-- SQLite has no procedures. An insert into this view notes that a content has changed.
CREATE VIEW revised (sha256, pages) AS SELECT NULL, NULL WHERE FALSE;
CREATE TRIGGER revise INSTEAD OF INSERT ON revised
BEGIN
    UPDATE feed SET clock = max(clock + 1, CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER));
    INSERT INTO feed_contents SELECT new.sha256, 1, new.pages, clock, 0 FROM feed WHERE TRUE
    ON CONFLICT (sha256) DO UPDATE
    SET revision = revision + 1, most_pages = max(most_pages, new.pages), changed = excluded.changed;
    DELETE FROM markdown WHERE sha256 = new.sha256;
END;

CREATE TRIGGER revise_analysis AFTER UPDATE ON analyses
WHEN (old.verdict, old.page_count, old.pages_needing_ocr, old.confidence, old.damaged, old.needed_password,
      old.error_code, old.error_message, old.media_type, old.member_count)
  IS NOT (new.verdict, new.page_count, new.pages_needing_ocr, new.confidence, new.damaged, new.needed_password,
      new.error_code, new.error_message, new.media_type, new.member_count)
BEGIN INSERT INTO revised VALUES (new.sha256, old.page_count); END;

CREATE TRIGGER revise_new_reading AFTER INSERT ON ocr_results
BEGIN INSERT INTO revised VALUES (new.sha256, 0); END;

CREATE TRIGGER revise_reading AFTER UPDATE ON ocr_results
WHEN (old.outcome, old.page_language, old.doubt, old.lines, old.details)
  IS NOT (new.outcome, new.page_language, new.doubt, new.lines, new.details)
BEGIN INSERT INTO revised VALUES (new.sha256, 0); END;

CREATE TRIGGER revise_erased_reading AFTER DELETE ON ocr_results
BEGIN INSERT INTO revised VALUES (old.sha256, 0); END;
