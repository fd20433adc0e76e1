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

-- One row for each distinct content. A newer judgement replaces it and keeps its id.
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
    pages_needing_ocr    TEXT NOT NULL  -- JSON list, with overrides applied
);
CREATE INDEX analyses_by_size ON analyses (size);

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
    member        BLOB NOT NULL DEFAULT x'',   -- and its name there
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
    UNIQUE (uri, parent, member)
);
CREATE INDEX locations_by_analysis ON locations (analysis);

-- What a run listed and did not judge, and what it could not list.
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
       coalesce(a.verdict, l.verdict) AS verdict,
       coalesce(a.page_count, 0) AS page_count,
       coalesce(a.ocr_page_count, 0) AS ocr_page_count,
       coalesce(a.pages_needing_ocr, '[]') AS pages_needing_ocr,
       a.confidence,
       coalesce(a.damaged, 0) AS damaged,
       coalesce(a.needed_password, 0) AS needed_password,
       coalesce(a.error_code, l.error_code) AS error_code,
       coalesce(a.error_message, l.error_message) AS error_message,
       coalesce(a.judged_at, l.judged_at) AS judged_at
FROM locations l LEFT JOIN analyses a ON a.id = l.analysis
WHERE l.analysis IS NOT NULL OR l.verdict IS NOT NULL;

-- Every distinct content that some file still has.
CREATE VIEW contents AS
SELECT * FROM analyses a WHERE EXISTS (SELECT 1 FROM locations l WHERE l.analysis = a.id);
