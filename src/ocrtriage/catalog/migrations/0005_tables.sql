-- Times are seconds since 1970. Hashes are lower-case hex. Pages count from 1.

CREATE TABLE runs (
    id          INTEGER PRIMARY KEY,
    started_at  REAL NOT NULL,
    finished_at REAL,           -- NULL while it runs, and if it was interrupted
    sources     TEXT NOT NULL,  -- JSON list
    version     TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    settings    TEXT NOT NULL,  -- JSON: the detection settings
    counts      TEXT NOT NULL DEFAULT '{}'
);

-- One row for each distinct content. A newer result replaces it and keeps its id.
CREATE TABLE analyses (
    id                   INTEGER PRIMARY KEY,
    sha256               TEXT NOT NULL UNIQUE,
    size                 INTEGER NOT NULL,
    fingerprint          TEXT NOT NULL,
    run                  INTEGER NOT NULL,
    judged_at            REAL NOT NULL,
    verdict              TEXT NOT NULL,  -- with overrides applied
    page_count           INTEGER NOT NULL,
    ocr_page_count       INTEGER NOT NULL,  -- with overrides applied
    confidence           REAL,
    damaged              INTEGER NOT NULL,
    needed_password      INTEGER NOT NULL,
    pages_awaiting_probe INTEGER NOT NULL,
    error_code           TEXT,
    error_message        TEXT,
    pages_needing_ocr    TEXT NOT NULL,  -- JSON list, with overrides applied
    media_type           TEXT,
    member_count         INTEGER NOT NULL DEFAULT 0,
    sheltered            INTEGER NOT NULL DEFAULT 0  -- only the containers that it lies in need a password
);
CREATE INDEX analyses_by_size ON analyses (size);
CREATE INDEX analyses_with_members ON analyses (id) WHERE member_count;

-- What a container holds. Each place where the container lies gets one location for each member.
CREATE TABLE members (
    container     INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    position      INTEGER NOT NULL,
    name          TEXT NOT NULL,
    sha256        TEXT,
    size          INTEGER,
    verdict       TEXT,  -- set if there is nothing in it to classify
    media_type    TEXT,
    error_code    TEXT,
    error_message TEXT,
    PRIMARY KEY (container, position)
) WITHOUT ROWID;

CREATE TABLE pages (
    analysis        INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    number          INTEGER NOT NULL,
    reason          TEXT NOT NULL,     -- with overrides applied
    needs_ocr       INTEGER NOT NULL,  -- with overrides applied
    detected_reason TEXT NOT NULL,
    confidence      REAL NOT NULL,
    layer           INTEGER NOT NULL,
    evidence        TEXT NOT NULL,  -- JSON
    PRIMARY KEY (analysis, number)
) WITHOUT ROWID;

-- `pages`, counted, so that totals need not read millions of rows.
CREATE TABLE tallies (
    analysis INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    reason   TEXT NOT NULL,
    layer    INTEGER NOT NULL,
    pages    INTEGER NOT NULL,
    PRIMARY KEY (analysis, reason, layer)
) WITHOUT ROWID;

-- A reason that stands in for the detector's. It is keyed by content, so it outlives every analysis.
CREATE TABLE overrides (
    sha256 TEXT NOT NULL,
    page   INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (sha256, page)
) WITHOUT ROWID;

-- A location has an analysis; or a verdict of its own (FAILED, or not a PDF); or it is waiting or deleted.
CREATE TABLE locations (
    id            INTEGER PRIMARY KEY,
    uri           BLOB NOT NULL,
    parent        INTEGER NOT NULL DEFAULT 0,  -- for a file inside a file: the location that holds it,
    member        BLOB NOT NULL DEFAULT x'',   -- and the names that lead to it, joined by NUL
    marker        TEXT,
    sha256        TEXT,
    last_sha256   TEXT,  -- stays when a read fails, so that a change or a move is still seen
    size          INTEGER,
    analysis      INTEGER REFERENCES analyses,
    verdict       TEXT,
    error_code    TEXT,
    error_message TEXT,
    fingerprint   TEXT,
    judged_at     REAL,
    failures      INTEGER NOT NULL DEFAULT 0,  -- runs in a row in which it ended FAILED
    seen_run      INTEGER NOT NULL,
    change        TEXT NOT NULL,  -- the latest: new, changed, moved or deleted
    change_run    INTEGER NOT NULL,
    moved_to      INTEGER,  -- set on a deleted location whose content turned up elsewhere
    media_type    TEXT,  -- with a verdict of its own
    with_members  TEXT,  -- a container's verdict with its members' taken in; NULL until a scan has seen them
    depth         INTEGER NOT NULL DEFAULT 0,  -- how many files it lies in
    room          INTEGER,  -- the bytes that a member may unpack to
    locked        INTEGER NOT NULL DEFAULT 0,  -- it lies in a file that needs a password
    UNIQUE (uri, parent, member)
);
CREATE INDEX locations_by_analysis ON locations (analysis);

-- What a run listed and did not classify, and what it could not list.
CREATE TABLE notices (
    run     INTEGER NOT NULL,
    kind    TEXT NOT NULL,
    uri     BLOB NOT NULL,
    message TEXT NOT NULL
);
CREATE INDEX notices_by_run ON notices (run, kind);

CREATE TABLE mount_points (uri BLOB PRIMARY KEY) WITHOUT ROWID;

-- Every file that is there and has a verdict.
CREATE VIEW files AS
SELECT l.id, l.uri, l.parent, l.member, l.analysis, l.seen_run, l.failures, l.sha256, l.size,
       iif(a.member_count, coalesce(l.with_members, iif(a.verdict = 'SKIP', 'PARTIAL', a.verdict)),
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
WHERE l.analysis IS NOT NULL OR l.verdict IS NOT NULL;

-- Every distinct content that some file still has.
CREATE VIEW contents AS
SELECT * FROM analyses a WHERE EXISTS (SELECT 1 FROM locations l WHERE l.analysis = a.id);

-- What follows is keyed by content, so it survives rescans, moves and copies.

CREATE TABLE labels (
    sha256      TEXT NOT NULL,
    page        INTEGER NOT NULL,
    answer      TEXT NOT NULL CHECK (answer IN ('needs_ocr', 'no_ocr', 'complex')),
    answered_at REAL NOT NULL DEFAULT (strftime('%s', 'now')),
    PRIMARY KEY (sha256, page)
) WITHOUT ROWID;

-- One row for each way in which a page was read.
CREATE TABLE ocr_results (
    id            INTEGER PRIMARY KEY,
    sha256        TEXT NOT NULL,
    page          INTEGER NOT NULL,
    engine        TEXT NOT NULL,
    language      TEXT NOT NULL,
    dpi           INTEGER NOT NULL,
    tier          TEXT NOT NULL,  -- local or cloud
    outcome       TEXT NOT NULL,  -- verified, low_confidence, empty or failed
    confidence    REAL NOT NULL,
    error         TEXT,
    seconds       REAL NOT NULL,
    recognised_at REAL NOT NULL,
    text          TEXT NOT NULL,
    lines         BLOB NOT NULL,  -- words and their boxes: JSON, deflated
    UNIQUE (sha256, page, engine, language, dpi)
);
CREATE INDEX ocr_results_by_outcome ON ocr_results (sha256, page, outcome, tier, confidence);

-- Pages that left the machine. A row is committed before its page is sent.
CREATE TABLE uploads (
    id          INTEGER PRIMARY KEY,
    sha256      TEXT NOT NULL,
    page        INTEGER NOT NULL,
    uri         BLOB NOT NULL,
    destination TEXT NOT NULL,
    sent_at     REAL NOT NULL
);

-- Each folder of searchable copies, and the source folder that it mirrors.
CREATE TABLE outputs (folder BLOB PRIMARY KEY, base BLOB NOT NULL) WITHOUT ROWID;

CREATE TABLE copies (
    path    BLOB PRIMARY KEY,
    source  BLOB NOT NULL,
    recipe  TEXT,  -- a digest of what went into it; NULL while it is being made
    marker  TEXT,  -- the size and date of what was written
    refusal TEXT,  -- why there is no copy
    flagged TEXT NOT NULL DEFAULT '[]'  -- JSON: its pages that still need OCR
) WITHOUT ROWID;

-- What follows serves search, and can be made again.

CREATE TABLE page_texts (
    id     INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL,
    page   INTEGER NOT NULL,
    error  TEXT,
    own    TEXT,  -- what extraction gives; NULL until it has been tried
    UNIQUE (sha256, page)
);
CREATE INDEX page_texts_with_errors ON page_texts (sha256, page) WHERE error NOT NULL;

-- Contents whose every page has been extracted.
CREATE TABLE extracted (sha256 TEXT PRIMARY KEY) WITHOUT ROWID;

-- Its rowid is a page_texts id. The terms are already folded and split.
CREATE VIRTUAL TABLE search_index USING fts5 (terms, tokenize = 'ascii');

-- Contents whose best text may differ from what the index holds.
CREATE TABLE unindexed (sha256 TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TRIGGER index_new_reasons AFTER UPDATE ON analyses
WHEN EXISTS (SELECT 1 FROM ocr_results WHERE sha256 = new.sha256)
BEGIN
    INSERT INTO unindexed VALUES (new.sha256) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER forget_text AFTER DELETE ON analyses
BEGIN
    DELETE FROM search_index WHERE rowid IN (SELECT id FROM page_texts WHERE sha256 = old.sha256);
    DELETE FROM page_texts WHERE sha256 = old.sha256;
    DELETE FROM extracted WHERE sha256 = old.sha256;
    DELETE FROM unindexed WHERE sha256 = old.sha256;
END;

-- Contents that left the archive, and whose analyses have expired since. Exports that were made earlier
-- may still hold their text, and are told to drop it.
CREATE TABLE forgotten (sha256 TEXT PRIMARY KEY, page_count INTEGER NOT NULL) WITHOUT ROWID;

CREATE TRIGGER remember_forgotten AFTER DELETE ON analyses
BEGIN
    INSERT INTO forgotten VALUES (old.sha256, old.page_count)
    ON CONFLICT (sha256) DO UPDATE SET page_count = excluded.page_count;
END;

CREATE TABLE audits (
    id          INTEGER PRIMARY KEY,
    started_at  REAL NOT NULL,
    finished_at REAL,  -- NULL while it runs, and if it was interrupted
    scan        INTEGER NOT NULL,  -- the latest run when the sample was drawn
    seed        INTEGER NOT NULL,
    population  INTEGER NOT NULL,  -- the skipped pages that the sample was drawn from
    locked      INTEGER NOT NULL,  -- those left out of it for want of a password
    language    TEXT NOT NULL,
    dpi         INTEGER NOT NULL
);

-- The sample. It is saved before any page is read, so an interrupted audit ends with the same pages.
CREATE TABLE audit_pages (
    audit   INTEGER NOT NULL REFERENCES audits ON DELETE CASCADE,
    sha256  TEXT NOT NULL,
    page    INTEGER NOT NULL,
    uri     BLOB NOT NULL,  -- where the content was
    finding TEXT,           -- clear, faint, miss or unchecked; NULL while it waits
    details TEXT,           -- JSON
    PRIMARY KEY (audit, sha256, page)
) WITHOUT ROWID;
CREATE INDEX audit_misses ON audit_pages (sha256, page) WHERE finding = 'miss';
